package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// reorder returns the line as the command, its flags, then its arguments. urfave/cli stops reading flags at the
// first argument, so that "down 2 --dry-run" would not be a dry run; it also takes the next flag for a missing
// value, and ignores surplus arguments. On an error, the result still starts with the command if there is one.
// ignored has a warning for each value that a later one replaces.
func reorder(args []string, commands []command) (line, ignored []string, err error) {
	var known []option
	for _, c := range commands {
		known = append(known, c.allOptions()...)
	}
	flags, words, err := separate(args, known)
	wantsVersion := slices.Contains(flags, "--version") || slices.Contains(flags, "--v")
	wantsHelp := slices.Contains(flags, "--help") || slices.Contains(flags, "--h")
	if len(words) > 0 && words[0] == "help" {
		wantsHelp = true
		words = words[1:]
	}
	switch {
	case len(words) == 0 && wantsVersion: // "up -v" must not exit 0 having deployed nothing
		return []string{"--version"}, nil, nil
	case len(words) == 0 && wantsHelp:
		return []string{"--help"}, nil, nil
	case wantsHelp && words[0] == connectionTopic().name:
		return []string{words[0], "--help"}, nil, nil
	case len(words) == 0:
		return nil, nil, errors.Join(errors.New("no command given"), seeHelp(""))
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == words[0] })
	switch {
	case i < 0:
		return nil, nil, errors.Join(fmt.Errorf("there is no command %q", words[0]), seeHelp(""))
	case wantsHelp:
		return []string{words[0], "--help"}, nil, nil
	case err == nil:
		err = commands[i].check(flags, words[1:])
	}
	if err != nil {
		return words[:1], nil, errors.Join(err, seeHelp(words[0]))
	}
	return slices.Concat(words[:1], flags, []string{"--"}, words[1:]), commands[i].replaced(flags), nil
}

// separate returns each flag as one word, "--name" or "--name=value", and the other words.
func separate(args []string, known []option) (flags, words []string, err error) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return flags, append(words, args[i+1:]...), err
		}
		if !isFlag(args[i]) {
			words = append(words, args[i])
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		takesValue := slices.ContainsFunc(known, func(o option) bool { return o.name == name && o.value != "" })
		if takesValue && !joined && i+1 < len(args) && !isFlag(args[i+1]) {
			i++
			value = args[i]
			joined = true
		}
		if takesValue && strings.TrimSpace(value) == "" && err == nil {
			err = fmt.Errorf("--%s needs a value; is a shell variable empty?", name)
		}
		if joined {
			name += "=" + value
		}
		flags = append(flags, "--"+name)
	}
	return flags, words, err
}

// isFlag takes a negative number for a value, so that its error is about the number.
func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

// flagName returns the name in "--name" or "--name=value".
func flagName(flag string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
	return name
}

func (c command) check(flags, arguments []string) error {
	for _, flag := range flags {
		name := flagName(flag)
		if _, ok := optionNamed(c.allOptions(), name); !ok {
			return fmt.Errorf("%s has no flag --%s", c.name, name)
		}
	}
	switch {
	case c.arguments == "" && len(arguments) > 0:
		return fmt.Errorf("%s takes no argument, and got %q", c.name, arguments[0])
	case len(arguments) > 1 && !strings.Contains(c.arguments, "..."):
		placeholder := strings.Trim(c.arguments, "[]")
		return fmt.Errorf("%s takes one argument, %s, and got %d", c.name, placeholder, len(arguments))
	case len(arguments) == 0 && c.arguments != "" && c.arguments[0] != '[':
		return fmt.Errorf("%s needs its argument, %s", c.name, c.arguments)
	}
	return nil
}

func (c command) replaced(flags []string) (warnings []string) {
	for _, o := range c.allOptions() {
		given := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flagName(flag) != o.name })
		if !o.repeats && len(slices.Compact(given)) > 1 {
			warnings = append(warnings, fmt.Sprintf("--%s is given more than once, and only the last counts", o.name))
		}
	}
	return warnings
}
