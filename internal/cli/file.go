package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"histmig/internal/settings"
	"histmig/internal/userfile"
)

const defaultFile = "histmig.toml"

// fileKeys returns the flags that may stand in the settings file, besides the settings themselves.
func fileKeys() []settings.Key {
	var keys []settings.Key
	for _, c := range commands() {
		for _, o := range c.allOptions() {
			if o.group != groupSettings && !hasKey(keys, o.name) {
				keys = append(keys, settings.Key{Name: o.name, Type: o.fileType()})
			}
		}
	}
	return keys
}

func hasKey(keys []settings.Key, name string) bool {
	return slices.ContainsFunc(keys, func(k settings.Key) bool { return k.Name == name })
}

func (o option) fileType() settings.Type {
	switch {
	case o.oneRun || !o.variable && o.group != groupConnection:
		return settings.Unfiled
	case o.value == "":
		return settings.Switch
	case o.repeats:
		return settings.List
	case slices.Contains([]string{"N", "PERCENT", "PORT"}, o.value):
		return settings.Number
	}
	return settings.Text
}

// readFile reads the settings file, if there is one, and picks the environment.
func (in *invocation) readFile() error {
	path := cmp.Or(in.text("settings"), defaultFile)
	env := in.text("env")
	text, err := userfile.Read(in.ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !in.has("settings") && env == "":
		return nil
	case err != nil:
		return fmt.Errorf("cannot read the settings file %s: %w\n"+
			"Name it with --settings. --env chooses one of its [env.NAME] tables", path, err)
	}
	file, err := settings.ParseFile(path, text, fileKeys())
	if err != nil {
		return err
	}
	in.filePath = path
	in.file = file.In(env)
	in.envs = file.Environments()
	if err := in.checkEnvironment(env); err != nil {
		return err
	}
	in.warnOfOverruledKeys()
	return nil
}

// checkEnvironment lets no command deploy the top of a file alone, if the file has environments.
func (l *line) checkEnvironment(env string) error {
	envs := strings.Join(l.envs, ", ")
	takesSettings := slices.ContainsFunc(l.options, func(o option) bool { return o.group == groupSettings })
	switch {
	case env != "" && !slices.Contains(l.envs, env):
		return fmt.Errorf("%s has no [env.%s]\nIts environments are: %s", l.filePath, env, cmp.Or(envs, "none"))
	case l.lacksEnvironment() && takesSettings:
		return fmt.Errorf("%s has environments, and none is chosen\nGive --env or HISTMIG_ENV: %s\n"+
			"For an account that goes by the top of the file alone, add an empty [env.NAME] table", l.filePath, envs)
	}
	return nil
}

func (l *line) lacksEnvironment() bool { return len(l.envs) > 0 && l.text("env") == "" }

// warnOfOverruledKeys names each key of the connection that a variable with another value beats.
func (in *invocation) warnOfOverruledKeys() {
	for _, o := range in.options {
		entry, inFile := in.inFile(o)
		if !inFile || o.group != groupConnection || in.context.IsSet(o.name) {
			continue
		}
		variable := in.getenv(o.variableName())
		if variable != "" && variable != entry.Values[0] {
			in.progress.Warnf("%s is set, and so %s is not used", o.variableName(), entry.Where)
		}
	}
}

// inFile returns what the file gives for a flag that is no setting. A path in it starts from the file's folder.
func (l *line) inFile(o option) (settings.Entry, bool) {
	if o.group == groupSettings || o.fileType() == settings.Unfiled {
		return settings.Entry{}, false
	}
	for _, entry := range slices.Backward(slices.Concat(l.file...)) {
		if entry.Name != o.name {
			continue
		}
		if o.value == "DIR" || o.value == "FILE" {
			entry.Values = []string{l.besideFile(entry.Values[0])}
		}
		return entry, true
	}
	return settings.Entry{}, false
}

// besideFile makes a relative path start from the settings file's folder.
func (l *line) besideFile(path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(filepath.Dir(l.filePath), path)
}
