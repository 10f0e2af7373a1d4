// Extract describes images by bags of SIFT descriptors.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"gossipdex/internal/cli"
	"gossipdex/internal/files"
	"gossipdex/internal/journal"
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
	journal   string
	cache     string
	sample    int
	checksums bool
}

func command() cli.Command {
	f := &flags{Options: extract.Options{SIFT: sift.DefaultOptions(), MaxSide: 1024}}
	return cli.Command{
		Name:    "extract",
		Summary: "describe each image by a bag of SIFT descriptors",
		Args:    "[FOLDER… | ARCHIVE… | IMAGE…]",
		Example: "extract photos/ > bags.arrow",
		Traits:  cli.Seeded | cli.ReadsKeywords,
		Flags: []cli.Flag{
			cli.Choice(&f.SIFT.Descriptor, "descriptor", []sift.Descriptor{sift.RootSIFT, sift.SIFT}, "type of descriptor"),
			cli.Int(&f.MaxSide, "max-side", 0, 1<<30, "shrink images to this many pixels on the longer side; 0 never does"),
			cli.Float(&f.SIFT.ContrastThreshold, "contrast", 0, 1, "least contrast of a keypoint, on OpenCV's scale"),
			cli.Int(&f.SIFT.MaxFeatures, "max-features", 0, 1<<30, "keep only this many descriptors an image, the strongest"),
			cli.Bool(&f.Keypoints, "keypoints", "add the place, scale and angle of each descriptor"),
			cli.Bool(&f.Palette, "palette", "add each image's histogram of colours, for encode asmk --compact"),
			cli.String(&f.finder.IDPrefix, "id-prefix", "TEXT", "put this before each id"),
			cli.String(&f.tagsPath, "tags", "FILE", "a table of id and keywords, to attach to the images"),
			cli.Bool(&f.StaleTags, "stale-tags", "only warn if none of the ids of --tags is an image's"),
			cli.Int(&f.sample, "sample", 0, 1<<30, "describe only this many images, drawn at random; 0 describes all"),
			cli.Bool(&f.checksums, "checksums", "add a checksum of each image's file and tags"),
			cli.String(&f.since, "since", "FILE", "give only what differs from this table with checksums, and mark the images that are gone as deleted"),
			cli.String(&f.journal, "journal", "FOLDER", "as --since, and after it, for the changes that fcindex --journal has stored here, if any"),
			cli.String(&f.cache, "cache", "FILE", "keep the size and time of each file here, and let --since read only those where either has changed"),
			cli.Bool(&f.SkipBad, "skip-bad", "list images that cannot be read, and go on"),
		},
		Run: f.run,
	}
}

func (f *flags) run(env *cli.Env) error {
	f.Log = env
	f.finder.Stdin = env.Stdin()
	f.finder.Paths = env.Args
	if len(env.Args) == 0 {
		if !env.IsPiped() {
			return cli.Usagef("name a folder, an archive or some images")
		}
		f.finder.Paths = []string{files.Stdin}
	}
	for _, flag := range []string{"since", "journal", "cache"} {
		if f.sample > 0 && env.IsSet(flag) {
			return cli.Usagef("give --sample or --%s, not both", flag)
		}
	}
	if err := f.openCache(env); err != nil {
		return err
	}
	paths, complete, err := f.finder.List()
	if err != nil {
		return err
	}
	if err := env.Claim(append(paths, f.finder.Paths...)...); err != nil {
		return err
	}
	if f.sample > 0 {
		if !complete {
			return cli.Usagef("--sample needs folders or image files, not an archive or a pipe")
		}
		paths = f.finder.Sample(paths, f.sample, env.Seed)
	}
	if err := f.loadTables(env); err != nil {
		return err
	}
	bags, err := extract.Bags(&f.finder, f.Options)
	if err != nil {
		return err
	}
	expected := len(paths)
	if !complete || !f.Manifest.IsEmpty() {
		expected = 0
	}
	return env.WriteCounting(bags, "images", expected)
}

func (f *flags) loadTables(env *cli.Env) (err error) {
	if f.tagsPath != "" {
		tags, err := env.OpenDocuments(f.tagsPath)
		if err != nil {
			return err
		}
		f.Tags, err = extract.ReadTags(tags)
		if err != nil {
			return err
		}
	}
	if f.since != "" || f.journal != "" {
		return f.readManifest(env)
	}
	if f.checksums || f.cache != "" {
		f.Manifest = new(extract.Manifest)
	}
	return nil
}

func (f *flags) readManifest(env *cli.Env) (err error) {
	var earlier, waiting []table.Table
	if f.since != "" {
		t, err := env.OpenSide(f.since)
		if err != nil {
			return err
		}
		earlier = append(earlier, t)
	}
	if f.journal != "" {
		waiting, err = journal.Parts(f.journal)
		if err != nil {
			return err
		}
	}
	f.Manifest, err = extract.ReadManifest(append(earlier, waiting...)...)
	return err
}

func (f *flags) openCache(env *cli.Env) error {
	if f.cache == "" {
		return nil
	}
	f.finder.Cache = &extract.Cache{Path: f.cache}
	if _, err := os.Stat(f.cache); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Another file may have been named by mistake, so one that cannot be read is not replaced.
	t, err := env.OpenSide(f.cache)
	if err == nil {
		err = f.finder.Cache.Load(t)
	}
	if err != nil {
		return fmt.Errorf("%w; delete the cache, and all files will be read again", err)
	}
	return nil
}
