package fcindex

import (
	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/table"
)

// Draft is an index in memory, before it is written.
type Draft struct {
	Documents Documents // after an update, only their Rows
	stamps    []uint64  // of Documents, rising
	network   *chord.Network
	store     chord.Storage
	details   details
	meta      table.Meta
}

// Build publishes each row of t in turn, so that a document's stamp is its row number. It tells
// progress how many are published.
func Build(t table.Table, settings Settings, progress func(done int)) (*Draft, error) {
	if settings.Metric != "" {
		metric, err := t.Metric(settings.Metric)
		if err != nil {
			return nil, err
		}
		t.Meta.Similarity = string(metric)
	}
	if len(t.Meta.TextColumns) > 0 && !settings.Scheme.isCompound() {
		return nil, t.Errorf("the scheme %s cannot search free text; %s", settings.Scheme, CompoundSchemes)
	}
	documents, err := ReadDocuments(t)
	if err != nil {
		return nil, err
	}
	settings.Shape = settings.FittedTo(documents.Keywords)
	network, err := settings.network()
	if err != nil {
		return nil, err
	}
	d := &Draft{Documents: documents, network: network}
	d.details = details{Version: layoutVersion, Settings: settings, IDColumn: documents.IDColumn, Space: documents.Signatures.Space}
	if len(t.Meta.TextColumns) > 0 {
		d.details.Version = textVersion
	}
	publications := make([]freecore.Publication, len(documents.IDs))
	for row := range publications {
		publications[row] = documents.Publication(row, freecore.Stamp(row), d.details.Space)
		d.stamps = append(d.stamps, uint64(row))
	}
	d.details.NextStamp = freecore.Stamp(len(publications))
	if err := d.publish(publications, freecore.Add, progress); err != nil {
		return nil, err
	}
	d.meta = t.Meta.After(table.Stage{Command: "fcindex", Settings: map[string]any{
		"scheme": settings.Scheme, "nodes": settings.Nodes, "replicas": settings.Replicas, "index_seed": settings.Seed,
		"bloom_bits": settings.BloomBits, "chunk_bits": settings.ChunkBits, "hashes": settings.Hashes,
	}})
	d.meta.Kind = table.KindIndex
	d.meta.IDColumn = ""
	return d, nil
}

func (d *Draft) publish(publications []freecore.Publication, op freecore.Op, progress func(done int)) error {
	cost, err := d.network.Publish(&d.store, publications, op, progress)
	for _, p := range publications {
		if p.Signature != nil && op == freecore.Add {
			d.details.Signatures++
		} else if p.Signature != nil {
			d.details.Signatures--
		}
	}
	d.details.Publications += int64(len(publications))
	d.details.PublishMessages += cost.Messages
	d.details.PublishBytes += cost.Bytes
	return err
}
