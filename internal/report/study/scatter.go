package study

import (
	"fmt"
	"path/filepath"

	"gossipdex/internal/report/chart"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// Limits that keep a drawing light.
const mostPoints, mostCodebooks = 1000, 10

// scatter holds the first two coordinates of some data and of codebooks.
type scatter struct {
	// sample is every stride-th of the seen vectors.
	sample       []sampledPoint
	seen, stride int
	codebooks    []drawnCodebook
}

type sampledPoint struct {
	node uint32
	at   [2]float64
}

type drawnCodebook struct {
	title string
	words chart.Cloud
}

func firstTwo(vector vec.Matrix) (at [2]float64) {
	for i, x := range vector.Widened().Floats[:min(2, vector.Dim)] {
		at[i] = float64(x)
	}
	return at
}

func (p *scatter) addData(t table.Table, layout *ingest.VectorLayout) error {
	p.stride = max(1, p.stride)
	for share, err := range layout.Shares(t) {
		if err != nil {
			return err
		}
		for row := range share.Vectors.Rows() {
			if p.seen%p.stride == 0 {
				p.sample = append(p.sample, sampledPoint{share.Node, firstTwo(share.Vectors.Row(row))})
			}
			p.seen++
			if len(p.sample) > mostPoints {
				p.thin()
			}
		}
	}
	return nil
}

func (p *scatter) thin() {
	kept := p.sample[:0]
	for i := 0; i < len(p.sample); i += 2 {
		kept = append(kept, p.sample[i])
	}
	p.sample = kept
	p.stride *= 2
}

func (p *scatter) addCodebook(t table.Table) error {
	m, err := model.Read(t)
	if err != nil {
		return err
	}
	drawn := drawnCodebook{title: filepath.Base(t.Name)}
	if protocol, known := t.Meta.Settings()["protocol"]; known {
		drawn.title = fmt.Sprint("Words learnt by ", protocol)
	}
	for _, codebook := range m.Codebooks[:min(len(m.Codebooks), mostCodebooks)] {
		words := codebook.Means().Recentred(m.Origin, nil)
		group := make([][2]float64, words.Rows())
		for row := range group {
			group[row] = firstTwo(words.Slice(row, row+1))
		}
		drawn.words = append(drawn.words, group)
	}
	p.codebooks = append(p.codebooks, drawn)
	return nil
}

func (p *scatter) section(plan Plan) Section {
	s := Section{Title: plan.Title, Note: plan.Note}
	data := make(chart.Cloud, chart.Colours)
	for _, point := range p.sample {
		data[point.node%chart.Colours] = append(data[point.node%chart.Colours], point.at)
	}
	if len(p.sample) > 0 && (len(p.codebooks) != 1 || len(p.codebooks[0].words) > 1) { // one shared codebook leaves the data its colours
		s.Charts = append(s.Charts, chart.Points("The data, coloured by node", data))
	}
	for _, codebook := range p.codebooks {
		s.Charts = append(s.Charts, chart.Words(codebook.title, data, codebook.words))
	}
	s.Method = fmt.Sprintf("The first two coordinates of %d of %d vectors. Rings are words: black if all nodes hold the same bits, "+
		"and otherwise in a colour for each of up to %d nodes.", len(p.sample), p.seen, mostCodebooks)
	return s
}
