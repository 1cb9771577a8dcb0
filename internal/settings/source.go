package settings

import (
	"slices"
	"strings"
)

// isFromFile reports whether a file gave a stored setting its value. Earlier releases did not record that, so of
// their settings it holds only for those that nothing but a file can give.
func (s Setting) isFromFile(stored []Setting) bool {
	return s.hasNoFlag() || slices.Contains(words(Value(stored, FromFile)), s.Name)
}

// hasNoFlag holds for a pin, and for what a file sets for one archive.
func (s Setting) hasNoFlag() bool {
	archive, key := s.split()
	return key.Type != Unfiled && (archive != "" || key.Usage == "")
}

// setByFile names the settings that have a flag, and whose value will have come from a file after this deploy.
func (o Overrides) setByFile(stored []Setting) []string {
	var names []string
	if !o.HasFile {
		names = words(Value(stored, FromFile))
	}
	for _, layer := range o.Layers {
		for _, setting := range layer.withImplied() {
			names = less(names, setting.Name)
			if layer.InFile && !setting.hasNoFlag() {
				names = append(names, setting.Name)
			}
		}
	}
	return sorted(names, strings.ToLower)
}

// Outlasting returns the settings that have left the file since the last deploy, and hold all the same. The value
// none ends each of them.
func (o Overrides) Outlasting(stored []Setting) []Setting {
	var outlasting []Setting
	for _, name := range words(Value(stored, FromFile)) {
		setting := Setting{name, Value(stored, name)}
		isSet := setting.Value != "" && setting.Value != none
		if o.HasFile && setting.key().sticky && isSet && !o.names(name) {
			outlasting = append(outlasting, setting)
		}
	}
	return outlasting
}

// EndingLine returns the line of a file that ends a setting which Outlasting returned.
func (s Setting) EndingLine() string { return fileKey(s.Name) + ` = "` + none + `"` }

func (o Overrides) names(name string) bool {
	return slices.ContainsFunc(o.Layers, func(layer Layer) bool {
		_, named := find(layer.Set, name)
		return named
	})
}

// Passing names the settings that the last layer changes, and that the file would change back at the next deploy.
func (o Overrides) Passing() []string {
	const warehouse = "ANY"
	now, err := o.Resolve(nil, warehouse)
	if err != nil || !o.HasFile {
		return nil
	}
	o.Layers = o.Layers[:len(o.Layers)-1]
	next, err := o.Resolve(now.List(), warehouse)
	if err != nil {
		return nil
	}
	return next.Differences(now.List())
}
