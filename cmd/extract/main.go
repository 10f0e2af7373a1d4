// Extract describes images by bags of SIFT descriptors.
package main

import (
	"fmt"
	"os"

	"gossipdex/pkg/cli"
	"gossipdex/pkg/extract"
	"gossipdex/pkg/sift"
	"gossipdex/pkg/table"
)

func main() { os.Exit(cli.Main(command())) }

func command() cli.Command {
	options := extract.Options{SIFT: sift.DefaultOptions(), MaxSide: 1024}
	var idPrefix string
	var skipBad bool
	return cli.Command{
		Name:    "extract",
		Summary: "describe each image by a bag of SIFT descriptors",
		Args:    "FOLDER… | IMAGE…",
		Example: "extract photos/ > bags.arrow",
		Flags: []cli.Flag{
			cli.Choice(&options.SIFT.Descriptor, "descriptor", []sift.Descriptor{sift.RootSIFT, sift.SIFT}, "type of descriptor"),
			cli.Int(&options.MaxSide, "max-side", 0, 1<<30, "shrink images to this many pixels on the longer side; 0 never does"),
			cli.Float(&options.SIFT.ContrastThreshold, "contrast", 0, 1, "least contrast of a keypoint, on OpenCV's scale"),
			cli.Int(&options.SIFT.MaxFeatures, "max-features", 0, 1<<30, "keep only this many descriptors an image, the strongest"),
			cli.Bool(&options.Keypoints, "keypoints", "add the place, scale and angle of each descriptor"),
			cli.String(&idPrefix, "id-prefix", "TEXT", "put this before each id"),
			cli.Bool(&skipBad, "skip-bad", "list images that cannot be read, and go on"),
		},
		Run: func(env *cli.Env) error {
			images, err := find(env, idPrefix)
			if err != nil {
				return err
			}
			return run(env, images, options, skipBad)
		},
	}
}

func find(env *cli.Env, idPrefix string) ([]extract.Image, error) {
	if len(env.Args) == 0 {
		return nil, cli.Usagef("name a folder or some images")
	}
	listing, err := extract.Find(env.Args, idPrefix)
	if err != nil {
		return nil, err
	}
	for _, path := range listing.Unreadable {
		env.Warnf("%s: left out, as its format cannot be read; convert it to JPEG or PNG", path)
	}
	if listing.PassedOver > 0 {
		env.Notef("passed over %d files that are hidden or not images", listing.PassedOver)
	}
	if len(listing.Images) == 0 {
		return nil, fmt.Errorf("%s: no images found", table.Abridge(env.Args))
	}
	for _, image := range listing.Images {
		if err := env.Claim(image.Path); err != nil {
			return nil, err
		}
	}
	return listing.Images, nil
}

func run(env *cli.Env, images []extract.Image, options extract.Options, skipBad bool) error {
	skipped := 0
	if skipBad {
		options.Skip = func(err error) {
			skipped++
			env.Warnf("skipped %v", err)
		}
	}
	bags, err := extract.Bags(images, options)
	if err != nil {
		return err
	}
	if err := env.WriteCounting(bags, "images", len(images)); err != nil {
		return err
	}
	if skipped > 0 {
		env.Warnf("skipped %d of %d images", skipped, len(images))
	}
	return nil
}
