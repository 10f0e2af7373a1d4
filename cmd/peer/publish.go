package main

import (
	"strings"
	"time"
	"unicode/utf8"

	"gossipdex/internal/cli"
	"gossipdex/internal/cli/indexflags"
	"gossipdex/internal/replica/roster"
	"gossipdex/internal/stage/fcindex"
	"gossipdex/internal/stage/peer"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
)

// publishing is the flags of peer publish.
type publishing struct {
	network
	peer.Publishing
	deletions []string
}

func publishCommand() cli.Command {
	f := new(publishing)
	return cli.Command{
		Name:    "publish",
		Summary: `add or replace documents in the network's index; a row with "deleted": true deletes`,
		Args:    "[DOCUMENTS…]",
		Example: `peer publish --key net.key --join 10.0.0.1:4002 --publisher lab-a articles.jsonl
peer publish --key net.key --join 10.0.0.1:4002 --publisher lab-a --mirror articles.jsonl
peer publish --key net.key --join 10.0.0.1:4002 --publisher lab-a --delete IMG_0001.jpg`,
		Details: `Reads documents with an id and keywords, or signatures from encode keywords, and copies them to the servers with all
their columns. It skips those that have not changed, and succeeds only once every change is on disk. If it is
interrupted, run it again. For signatures of encode asmk, use peer serve --share. --text-column holds for the
publisher's later runs too, until --text-column '' ends it.`,
		Traits: cli.ReadsTables | cli.ReadsKeywords | cli.OwnsOutput,
		Flags: append(f.clientFlags(),
			cli.String(&f.Publisher, "publisher", "NAME",
				"whose documents these are; two publishers may use the same id. By default the host's name with a "+
					"random ending, kept in gossipdex/publisher in the user's configuration folder"),
			cli.Strings(&f.deletions, "delete", "ID", "delete this publisher's document with this id; may repeat"),
			cli.Bool(&f.Mirror, "mirror",
				"also delete the publisher's documents that the input lacks; a table without rows deletes them all. Not with --delete"),
			cli.Bool(&f.Again, "again", "send documents even if they have not changed"),
			cli.Choice(&f.Metric, "metric", search.Metrics, "how queries will compare signatures; by default their own, or else cosine")),
		Run: f.run,
	}
}

func (f *publishing) run(env *cli.Env) error {
	if err := checkPublisher(env, f.Publisher); err != nil {
		return err
	}
	if f.Mirror && len(f.deletions) > 0 {
		return cli.Usagef("--mirror deletes all that its input lacks, so it does not go with --delete")
	}
	config, err := f.config(env)
	if err != nil {
		return err
	}
	if f.Publisher == "" {
		f.Publisher, err = peer.OwnPublisher()
	}
	if err != nil {
		return err
	}
	client, err := f.dial(env, config)
	if err != nil {
		return err
	}
	defer client.Close()
	earlier, err := peer.EarlierTextColumns(client, f.Publisher)
	if err != nil {
		return err
	}
	inheritsText := len(earlier) > 0 && !env.IsSet("text-column")
	if inheritsText {
		indexflags.InheritText(env, earlier, "this publisher's last run made keywords of that column's words, so add it, or name another with --text-column, or none with --text-column ''")
	}
	changes, err := indexflags.ReadChanges(env, f.deletions, fcindex.ReadChanges)
	if err != nil {
		return err
	}
	progress := env.Progress("changes", len(changes.Put.IDs)+len(changes.Delete))
	start := time.Now()
	outcome, err := peer.Publish(client, changes, earlier, f.Publishing, progress.Set)
	progress.Close()
	if err != nil {
		return err
	}
	indexflags.WarnOfBlanks(env, changes.Put)
	indexflags.WarnOfUnknown(env, outcome.Unknown)
	if servers := client.Servers(); servers < roster.Replicas {
		env.Warnf("%d replicas need as many servers, and the network has %d", roster.Replicas, servers)
	}
	if inheritsText && len(changes.Put.IDs) > 0 {
		env.Notef("the words of %s are keywords, as before (--text-column '' ends that)", table.Abridge(earlier))
	}
	env.Notef("as %s: %d added, %d replaced, %d unchanged, %d deleted, in %.2f s",
		f.Publisher, outcome.Added, outcome.Replaced, outcome.Unchanged, outcome.Deleted, time.Since(start).Seconds())
	return nil
}

func checkPublisher(env *cli.Env, name string) error {
	if env.IsSet("publisher") && strings.TrimSpace(name) == "" {
		return cli.Usagef("--publisher needs a name")
	}
	if !utf8.ValidString(name) {
		return cli.Usagef("--publisher is not UTF-8")
	}
	return nil
}
