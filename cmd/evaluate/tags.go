package main

import (
	"strings"

	"gossipdex/internal/cli"
)

func tagFlag(pairs *[]string) cli.Flag {
	return cli.Strings(pairs, "tag", "KEY=VALUE", "add this to the figures; may repeat")
}

func parseTags(pairs []string) (map[string]any, error) {
	tags := map[string]any{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, cli.Usagef("--tag %s: want KEY=VALUE", pair)
		}
		tags[key] = value
	}
	return tags, nil
}
