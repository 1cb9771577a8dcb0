package cli

import (
	"strconv"
	"strings"

	"histmig/internal/migration"
	"histmig/internal/settings"
)

func settingOptions() []option {
	var options []option
	for _, key := range settings.Keys() {
		if key.Usage == "" {
			continue
		}
		usage := key.Usage
		if key.Default != "" && key.Value != "" {
			usage += " (default: " + key.Default + ")"
		}
		options = append(options, option{
			name:     key.Name,
			value:    key.Value,
			usage:    usage,
			group:    groupSettings,
			variable: true,
			repeats:  key.Type == settings.List,
		})
	}
	return options
}

// overrides reads the settings that the file, the variables and the flags give, and checks them as far as that needs
// no account. A command with no flags for settings gets the file's alone.
func (l *line) overrides(set *migration.Set) settings.Overrides {
	o := settings.Overrides{Whole: l.file != nil}
	for _, entries := range l.file {
		layer := l.layer(set, entries)
		layer.InFile = true
		o.Layers = append(o.Layers, layer)
	}
	variables, flags := l.givenSettings()
	l.refuseServerlessWithWarehouse()
	o.Layers = append(o.Layers, l.layer(set, variables), l.layer(set, flags))
	return o
}

func (l *line) givenSettings() (variables, flags []settings.Entry) {
	for _, key := range settings.Keys() {
		values, source := l.given(key.Name)
		if len(values) == 0 {
			continue
		}
		if key.Type == settings.Switch {
			values = []string{strconv.FormatBool(l.on(key.Name))}
		}
		entry := settings.Entry{Name: key.Name, Values: values, Where: source}
		if fromFlag(source) {
			flags = append(flags, entry)
		} else {
			variables = append(variables, entry)
		}
	}
	return variables, flags
}

// refuseServerlessWithWarehouse lets a flag beat a variable, and refuses two of a kind.
func (l *line) refuseServerlessWithWarehouse() {
	_, serverless := l.given(settings.Serverless)
	_, warehouse := l.given(settings.TaskWarehouse)
	if l.on(settings.Serverless) && l.has(settings.TaskWarehouse) && fromFlag(serverless) == fromFlag(warehouse) {
		l.failf("%s and %s contradict each other\nGive one of them", serverless, warehouse)
	}
}

func fromFlag(source string) bool { return strings.HasPrefix(source, "--") }

func (l *line) layer(set *migration.Set, entries []settings.Entry) settings.Layer {
	var layer settings.Layer
	for _, entry := range entries {
		if err := addToLayer(&layer, entry, set); err != nil {
			l.failf("%s: %w", entry.Where, err)
		}
	}
	if err := layer.Contradiction(); err != nil {
		l.failf("%w", err)
	}
	return layer
}

// addToLayer checks an entry and adds it. It passes over a key of the file that is no setting.
func addToLayer(layer *settings.Layer, e settings.Entry, set *migration.Set) (err error) {
	setting := settings.Setting{Name: e.Name, Value: strings.Join(e.Values, ",")}
	switch {
	case e.Archive != "":
		if e.Name != "" { // else the archive's table is empty
			setting.Name = settings.Own(e.Archive, e.Name)
			layer.Set = append(layer.Set, setting)
		}
		err = set.CheckArchive(e.Archive)
	case e.Name == settings.Exclude:
		layer.Exclude, err = settings.ParseColumns(setting.Value, set, true)
	case e.Name == settings.Include:
		layer.Include, err = settings.ParseColumns(setting.Value, set, false)
	case e.Name == settings.With:
		layer.With, err = settings.ParseChoices(setting.Value, set)
	case e.Name == settings.Without:
		layer.Without, err = settings.ParseChoices(setting.Value, set)
	case hasKey(settings.Keys(), e.Name):
		layer.Set = append(layer.Set, setting)
		if err := setting.Check(); err != nil {
			return err
		}
		err = setting.CheckPin(set)
	}
	return err
}

// warnOfPassingFlags names the settings that the next deploy would undo, because the file lacks what a flag gave them.
func (in *invocation) warnOfPassingFlags() {
	if !in.asked.Whole {
		return
	}
	now, err := in.asked.Resolve(nil, "")
	if err != nil {
		return
	}
	bare := in.asked
	bare.Layers = bare.Layers[:len(bare.Layers)-1] // the flags come last
	next, err := bare.Resolve(now.List(), "")
	if err != nil {
		return
	}
	var names []string
	for _, change := range next.Changes(now.List()) {
		names = append(names, change.Name)
	}
	if len(names) > 0 {
		in.progress.Warnf("the next up without these flags goes back to what %s says for: %s\n"+
			"To keep a setting, put it in that file",
			in.filePath, strings.Join(names, ", "))
	}
}
