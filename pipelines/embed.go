// Package pipelines holds the users' scripts, for the command gossipdex to run where there is no checkout.
package pipelines

import "embed"

// Files are the scripts, what they source, and their reports' layouts. The scripts that need a checkout are left out.
//
//go:embed index.sh search.sh duplicates.sh clusters.sh cluster.sh demo.sh
//go:embed synthetic.sh holidays.sh census90.sh freecore.sh
//go:embed help.sh common.sh photos.sh learn.sh replay.sh sweeps.sh layouts/*.json
var Files embed.FS
