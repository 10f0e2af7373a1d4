// Extract describes images by bags of SIFT descriptors.
package main

import (
	"cmp"
	"fmt"
	"os"

	"gossipdex/pkg/cli"
	"gossipdex/pkg/extract"
	"gossipdex/pkg/files"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

type flags struct {
	extract.Options
	finder   extract.Finder
	tagsPath string
	tags     *extract.Tags
	skipBad  bool
	skipped  int
}

func command() cli.Command {
	f := &flags{Options: extract.Options{SIFT: sift.DefaultOptions(), MaxSide: 1024}}
	return cli.Command{
		Name:    "extract",
		Summary: "describe each image by a bag of SIFT descriptors",
		Args:    "[FOLDER… | ARCHIVE… | IMAGE…]",
		Example: "extract photos/ > bags.arrow",
		Flags: []cli.Flag{
			cli.Choice(&f.SIFT.Descriptor, "descriptor", []sift.Descriptor{sift.RootSIFT, sift.SIFT}, "type of descriptor"),
			cli.Int(&f.MaxSide, "max-side", 0, 1<<30, "shrink images to this many pixels on the longer side; 0 never does"),
			cli.Float(&f.SIFT.ContrastThreshold, "contrast", 0, 1, "least contrast of a keypoint, on OpenCV's scale"),
			cli.Int(&f.SIFT.MaxFeatures, "max-features", 0, 1<<30, "keep only this many descriptors an image, the strongest"),
			cli.Bool(&f.Keypoints, "keypoints", "add the place, scale and angle of each descriptor"),
			cli.String(&f.finder.IDPrefix, "id-prefix", "TEXT", "put this before each id"),
			cli.String(&f.tagsPath, "tags", "FILE", "a table of id and keywords, to attach to the images"),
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
	bags, err := extract.Bags(f.finder.Images(), f.Options)
	if err == nil && f.tagsPath != "" {
		if f.tags, err = cli.Load(env, f.tagsPath, extract.ReadTags); err == nil {
			bags, err = f.tags.Attach(bags, f.finder.IDPrefix)
		}
	}
	if err != nil {
		return err
	}
	if !complete {
		paths = nil
	}
	return env.WriteCounting(bags.Finally(func() error { return f.report(env) }), "images", len(paths))
}

// report tells what was left out, and fails if that is everything.
func (f *flags) report(env *cli.Env) error {
	for _, path := range f.finder.Unreadable {
		env.Warnf("%s: left out, as its format cannot be read; convert it to JPEG or PNG", path)
	}
	if f.finder.PassedOver > 0 {
		env.Notef("passed over %d files that are hidden or not images", f.finder.PassedOver)
	}
	if f.skipped > 0 {
		env.Warnf("skipped %d of %d images", f.skipped, f.finder.Found)
	}
	if f.skipped == f.finder.Found {
		return fmt.Errorf("%s: no images found that can be read", table.Abridge(f.finder.Paths))
	}
	if f.tags == nil {
		return nil
	}
	unused, all := f.tags.Unused()
	if all {
		return fmt.Errorf("%s: none of its ids, such as %q, is an image's path below the folder given", f.tags.Name, unused[0])
	}
	if len(unused) > 0 {
		env.Warnf("%s: no image has the ids %s", f.tags.Name, table.Abridge(unused))
	}
	return nil
}
