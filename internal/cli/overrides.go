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
	o := settings.Overrides{HasFile: l.file != nil, Environment: l.text("env")}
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
	layer, err := settings.NewLayer(entries, set)
	if err != nil {
		l.failf("%w", err)
	}
	return layer
}

func (in *invocation) warnOfPassingFlags() {
	if names := in.asked.Passing(); len(names) > 0 {
		in.progress.Warnf("the next up without these flags goes back to what %s says for: %s\n"+
			"To keep a setting, put it in that file", in.filePath, strings.Join(names, ", "))
	}
}
