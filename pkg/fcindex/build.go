package fcindex

import (
	"encoding/json"

	"gossipdex/pkg/freecore/simnet"
	"gossipdex/pkg/table"
)

// Build publishes each row of t in turn, so that a document's stamp is its row number. It tells
// progress how many are published.
func Build(t table.Table, settings Settings, progress func(done int)) (*Index, error) {
	network, err := simnet.New(settings.network())
	if err != nil {
		return nil, err
	}
	documents, err := ReadDocuments(t)
	if err != nil {
		return nil, err
	}
	d := details{Version: layoutVersion, Settings: settings, IDColumn: documents.IDColumn}
	for row, id := range documents.IDs {
		cost, err := network.Publish(id, documents.Keywords[row])
		if err != nil {
			return nil, t.Errorf("%w", err)
		}
		d.PublishMessages += cost.Messages
		d.PublishBytes += cost.Bytes
		progress(row + 1)
	}
	meta := t.Meta.After(table.Stage{Command: "fcindex", Settings: map[string]any{
		"scheme": settings.Scheme, "nodes": settings.Nodes, "index_seed": settings.Seed,
		"bloom_bits": settings.BloomBits, "chunk_bits": settings.ChunkBits, "hashes": settings.Hashes,
	}})
	meta.Kind, meta.IDColumn = table.KindIndex, ""
	meta.Details, err = json.Marshal(d)
	return &Index{Network: network, Documents: documents, details: d, meta: meta}, err
}
