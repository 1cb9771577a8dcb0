package userfile

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/BurntSushi/toml"
)

// DecodeTOML parses text. Its error gives the line and not the parser's own words, which may quote a password.
func DecodeTOML[T any](text string, into *T) (toml.MetaData, error) {
	if tooDeep(text) {
		return toml.MetaData{}, errors.New("its keys are nested too deep, or their names are too long\n" +
			"Check that it is the right file")
	}
	meta, err := toml.Decode(text, into)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return meta, fmt.Errorf("line %d is not valid TOML\n"+
			"Give each key once, with plain spaces, text in straight quotes, and a Windows path in single ones. "+
			"Save the file as UTF-8", syntax.Position.Line)
	}
	return meta, err
}

// tomlToken matches a comment, a string of each of the four kinds, a word, or a mark. No closing quote is required,
// which keeps the search linear.
var tomlToken = regexp.MustCompile(`#.*|` +
	`"""(?s:\\.|[^\\])*?(?:"{3,5}|\\?$)|'''(?s:.)*?(?:'{3,5}|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|` +
	`[^\s#"'.,=\[\]{}]+|[,=\[\]{}\n]`)

// tooDeep bounds the parser's memory. It stores the full name of every key, and of each table on the way to it, so
// what it needs is at most the number of names times the size of the longest.
func tooDeep(text string) bool {
	const perLevel, budget = 16, 32 << 20
	var size, longest, names int
	open := []int{0} // the size at each open bracket
	isValue := false
	for text != "" && names*longest <= budget {
		at := tomlToken.FindStringIndex(text)
		if at == nil {
			break
		}
		token := text[at[0]:at[1]]
		text = text[at[1]:]
		switch token[0] {
		case '#', '=':
		case '[', '{':
			size += perLevel
			names++
			open = append(open, size)
		case ']', '}':
			open = open[:max(1, len(open)-1)]
		case ',', '\n':
			size = open[len(open)-1]
		default:
			if !isValue {
				size += perLevel + len(token)
				names++
			}
		}
		longest = max(longest, size)
		isValue = token == "="
	}
	return names*longest > budget
}
