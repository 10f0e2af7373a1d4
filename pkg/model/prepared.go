package model

import (
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/table"
)

// Prepared is the recipe of a codebook or of a PCA, and the file that it came from.
type Prepared struct {
	Name   string
	Recipe *prepare.Recipe
}

// ReadPrepared refuses a model that was learnt on raw coordinates.
func ReadPrepared(t table.Table) (*Prepared, error) {
	var recipe *prepare.Recipe
	if t.Meta.Kind == KindProjection {
		p, err := ReadProjection(t)
		if err != nil {
			return nil, err
		}
		recipe = p.Recipe
	} else {
		m, err := Read(t)
		if err != nil {
			return nil, err
		}
		recipe = m.Recipe
	}
	if recipe == nil {
		return nil, t.Errorf("it was learnt without --scale, --categories or --missing, so it prepares nothing")
	}
	return &Prepared{t.Name, recipe}, nil
}

// Input is as for a Model.
func (p *Prepared) Input(options ingest.Options) ingest.Options {
	options.Recipe = p.Recipe
	return options
}
