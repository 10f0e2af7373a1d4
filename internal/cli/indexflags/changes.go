package indexflags

import (
	"gossipdex/internal/cli"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/pkg/table"
)

// ReadChanges reads the command's input. It leaves standard input alone when deletions are all that was given.
func ReadChanges(env *cli.Env, deletions []string, read func(table.Table) (fcindex.Changes, error)) (changes fcindex.Changes, err error) {
	if len(env.Args) > 0 || len(deletions) == 0 {
		t, err := env.OpenDocuments(env.Args...)
		if err != nil {
			return changes, err
		}
		changes, err = read(t)
		if err != nil {
			return changes, err
		}
	}
	changes.Delete = append(changes.Delete, deletions...)
	return changes, nil
}

// InheritText makes the command's input have these columns of free text and no others, even if it names its own.
func InheritText(env *cli.Env, columns []string, advice string) {
	env.Input.TextColumns = append([]string{}, columns...) // not nil
	env.Input.TextAdvice = advice
}

// WarnOfBlanks names the documents that no query can find.
func WarnOfBlanks(env *cli.Env, documents fcindex.Documents) {
	if ids := documents.Undescribed(); len(ids) > 0 {
		lacking := "no keywords"
		if documents.Signatures.Space.Dim > 0 {
			lacking = "no keywords or cells"
		}
		env.Warnf("%d of %d documents have %s, so no query will find them: %s", len(ids), len(documents.IDs), lacking, table.Abridge(ids))
	}
}

// WarnOfUnknown names the ids that there was nothing to delete for.
func WarnOfUnknown(env *cli.Env, ids []string) {
	if len(ids) > 0 {
		env.Warnf("%d of the ids to delete are not in the index: %s", len(ids), table.Abridge(ids))
	}
}
