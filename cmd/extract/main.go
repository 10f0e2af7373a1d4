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
		Details: `The first step of photo search. Finds each image's distinctive points (keypoints), and describes each by 128 bytes (a
descriptor). Reads JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF, BMP and PNM, from files, folders at any depth, and tar or zip
archives. See docs/photos.md.
Writes a row for each image: id (its path below the folder) and vectors (its descriptors, called a bag).`,
		Traits: cli.Seeded | cli.ReadsKeywords,
		Flags: []cli.Flag{
			cli.Choice(&f.SIFT.Descriptor, "descriptor", []sift.Descriptor{sift.RootSIFT, sift.SIFT},
				"rootsift takes square roots of the plain sift histogram, and matches better. Use one kind for all that share a codebook"),
			cli.Int(&f.MaxSide, "max-side", 0, 1<<30,
				"shrink larger images to this many pixels on the longer side; smaller is quicker and gives fewer descriptors. 0 never shrinks"),
			cli.Float(&f.SIFT.ContrastThreshold, "contrast", 0, 1,
				"least contrast of a keypoint, as OpenCV's contrastThreshold (0.04 there). Lower keeps fainter ones, so that dim photos can be found"),
			cli.Int(&f.SIFT.MaxFeatures, "max-features", 0, 1<<30, "keep only this many descriptors of each image, those of highest contrast; by default all"),
			cli.Bool(&f.Keypoints, "keypoints",
				"add the column keypoints, for encode asmk --compact: each descriptor's x, y and scale in "+
					"pixels of the upright original, and its angle in radians, clockwise"),
			cli.Bool(&f.Palette, "palette", "add the column palette, a histogram of colours, with which encode asmk --compact favours photos of like colours"),
			cli.String(&f.finder.IDPrefix, "id-prefix", "TEXT", "put this before each id, to keep apart the ids of folders that are extracted separately"),
			cli.String(&f.tagsPath, "tags", "FILE",
				"add the column keywords from this table, which names images in id, path, file, filename "+
					"or image, and has their keywords or tags. Rows with one id add up"),
			cli.Bool(&f.StaleTags, "stale-tags", "warn, instead of failing, if no id in --tags matches an image"),
			cli.Int(&f.sample, "sample", 0, 1<<30,
				"describe only this many images, drawn by --seed, such as to train on; by default all. "+
					"Not for archives or pipes, nor with --since, --journal or --cache"),
			cli.Bool(&f.checksums, "checksums", "add the column checksum, of each image's file and tags, for a later --since"),
			cli.String(&f.since, "since", "FILE",
				"give only the images that are new or changed since this table with checksums, and a row with "+
					"deleted true for each that is gone or unreadable; fcindex --update takes these"),
			cli.String(&f.journal, "journal", "FOLDER",
				"as --since, but also count as done the changes that fcindex --journal has stored here, so that an interrupted update goes on"),
			cli.String(&f.cache, "cache", "FILE",
				"remember each file's size, times and checksum here, so that --since reads only files that have changed; not for archives"),
			cli.Bool(&f.SkipBad, "skip-bad", "name the images that are damaged and go on, instead of failing"),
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
