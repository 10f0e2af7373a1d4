package indexflags

import (
	"os"
	"path/filepath"
	"slices"

	"gossipdex/internal/cli"
)

// refuseFiles catches the files that a shell pattern put after a flag's one value, where they would
// be taken for keywords. A word that names a file is refused if it looks like a path, or if one of
// the flags' own files has no extension either. Any other is more likely a keyword, and gets a warning.
func refuseFiles(env *cli.Env, flagged []string) error {
	isBare := func(path string) bool { return path != "-" && filepath.Ext(path) == "" && filepath.Base(path) == path }
	for _, word := range env.Args {
		info, err := os.Stat(word)
		switch {
		case err != nil:
		case !isBare(word) || slices.ContainsFunc(flagged, isBare):
			return cli.Usagef("%s is a file: give each file a flag of its own, or use --keyword to search for that word", word)
		case !info.IsDir():
			env.Warnf("%s is taken as a keyword, not as the file of that name (--keyword makes that plain)", word)
		}
	}
	return nil
}
