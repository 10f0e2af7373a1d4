package indexflags

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcquery"
)

// checkWords refuses typed words that are no query, unless they only restrict other queries.
func (f *Query) checkWords() error {
	w := f.Words
	switch isAlone := f.queries == nil && f.Like == nil; {
	case isAlone && len(w.All)+len(w.Any)+len(w.Not) == 0:
		return errors.New("give words, --queries or --like")
	case f.queries != nil && (w.All != nil || f.Like != nil):
		return errors.New("--queries goes with neither words nor --like")
	case slices.ContainsFunc(slices.Concat(w.Any, w.Not), fcquery.IsBlank):
		return errors.New("--any and --not need a word")
	case isAlone || w.All != nil:
		return w.Check()
	}
	return w.CheckSize()
}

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
