// Extract describes images by bags of SIFT descriptors.
package main

import (
	"cmp"
	"fmt"
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/stage/extract"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

type flags struct {
	extract.Options
	finder    extract.Finder
	tagsPath  string
	since     string
	sample    int
	checksums bool
	skipBad   bool
	skipped   int
}

func command() cli.Command {
	f := &flags{Options: extract.Options{SIFT: sift.DefaultOptions(), MaxSide: 1024}}
	return cli.Command{
		Name:    "extract",
		Summary: "describe each image by a bag of SIFT descriptors",
		Args:    "[FOLDER… | ARCHIVE… | IMAGE…]",
		Example: "extract photos/ > bags.arrow",
		Traits:  cli.Seeded,
		Flags: []cli.Flag{
			cli.Choice(&f.SIFT.Descriptor, "descriptor", []sift.Descriptor{sift.RootSIFT, sift.SIFT}, "type of descriptor"),
			cli.Int(&f.MaxSide, "max-side", 0, 1<<30, "shrink images to this many pixels on the longer side; 0 never does"),
			cli.Float(&f.SIFT.ContrastThreshold, "contrast", 0, 1, "least contrast of a keypoint, on OpenCV's scale"),
			cli.Int(&f.SIFT.MaxFeatures, "max-features", 0, 1<<30, "keep only this many descriptors an image, the strongest"),
			cli.Bool(&f.Keypoints, "keypoints", "add the place, scale and angle of each descriptor"),
			cli.String(&f.finder.IDPrefix, "id-prefix", "TEXT", "put this before each id"),
			cli.String(&f.tagsPath, "tags", "FILE", "a table of id and keywords, to attach to the images"),
			cli.Int(&f.sample, "sample", 0, 1<<30, "describe only this many images, drawn at random; 0 describes all"),
			cli.Bool(&f.checksums, "checksums", "add a checksum of each image's file and tags"),
			cli.String(&f.since, "since", "FILE", "give only what differs from this table with checksums, and mark the images that are gone as deleted"),
			cli.Bool(&f.skipBad, "skip-bad", "list images that cannot be read, and go on"),
		},
		Run: f.run,
	}
}

func (f *flags) run(env *cli.Env) (err error) {
	if f.finder.Paths, f.finder.Stdin = env.Args, env.Stdin(); len(env.Args) == 0 {
		if !env.IsPiped() {
			return cli.Usagef("name a folder, an archive or some images")
		}
		f.finder.Paths = []string{files.Stdin}
	}
	if f.sample > 0 && f.since != "" {
		return cli.Usagef("give --sample or --since, not both")
	}
	paths, complete, err := f.finder.Survey()
	if err = cmp.Or(err, env.Claim(append(paths, f.finder.Paths...)...)); err != nil {
		return err
	}
	if f.skipBad {
		f.Skip = func(err error) {
			f.skipped++
			env.Warnf("skipped %v", err)
		}
	}
	if f.sample > 0 && !complete {
		return cli.Usagef("--sample needs folders or image files, not an archive or a pipe")
	} else if f.sample > 0 {
		paths = f.finder.Sample(paths, f.sample, env.Seed)
	}
	if err := f.loadTables(env); err != nil {
		return err
	}
	bags, err := extract.Bags(f.finder.Images(), f.Options)
	if err != nil {
		return err
	}
	if !complete || f.since != "" {
		paths = nil
	}
	return env.WriteCounting(bags.Finally(func() error { return f.report(env) }), "images", len(paths))
}

func (f *flags) loadTables(env *cli.Env) (err error) {
	if f.tagsPath != "" {
		if f.Tags, err = cli.Load(env, f.tagsPath, extract.ReadTags); err != nil {
			return err
		}
		f.Tags.IDPrefix = f.finder.IDPrefix
	}
	if f.since != "" {
		f.Ledger, err = cli.Load(env, f.since, extract.ReadLedger)
	} else if f.checksums {
		f.Ledger = new(extract.Ledger)
	}
	return err
}

// report tells what was left out, and fails if that is everything.
func (f *flags) report(env *cli.Env) error {
	for _, path := range f.finder.Unreadable {
		env.Warnf("%s: left out, as its format cannot be read; convert it to JPEG or PNG", path)
	}
	if f.finder.PassedOver > 0 {
		env.Notef("passed over %d files that are hidden or not images", f.finder.PassedOver)
	}
	if f.since != "" {
		env.Notef("%d images are unchanged", f.Ledger.Unchanged)
	}
	if f.skipped > 0 {
		env.Warnf("skipped %d of %d images", f.skipped, f.finder.Found)
	}
	if f.skipped == f.finder.Found {
		return fmt.Errorf("%s: no images found that can be read", table.Abridge(f.finder.Paths))
	}
	if f.Tags == nil || f.sample > 0 {
		return nil
	}
	unused, all := f.Tags.Unused()
	if all {
		return fmt.Errorf("%s: none of its ids, such as %q, is an image's path below the folder given", f.Tags.Name, unused[0])
	}
	if len(unused) > 0 {
		env.Warnf("%s: no image has the ids %s", f.Tags.Name, table.Abridge(unused))
	}
	return nil
}
