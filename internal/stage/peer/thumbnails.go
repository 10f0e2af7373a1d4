package peer

import (
	"cmp"
	"slices"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/internal/replica"
	"gossipdex/internal/stage/fcquery"
	"gossipdex/internal/thumbnail"
	"gossipdex/pkg/table"
	"gossipdex/pkg/wire"
)

// thumbnailRanks is how many of a query's best matches get thumbnails.
const thumbnailRanks = 10

const lackOfThumbnails = "thumbnails may be missing from "

// addThumbnails gives the best matches theirs, and adds no column if none of their machines offers any.
func (m *machines) addThumbnails(found *fcquery.Found) error {
	ids, idsErr := found.Documents.Column(table.ID).Strings()
	publishers, publishersErr := found.Documents.Column(fcquery.Publisher).Strings()
	if err := cmp.Or(idsErr, publishersErr); err != nil {
		return err
	}
	client := <-m.idle
	offers, failures := askOffers(client, publishers)
	m.idle <- client
	for publisher, err := range failures {
		m.warn(lackOfThumbnails+publisher, err)
	}
	rowsOf := map[replica.Name][]int{}
	wanted := map[string][]string{}
	for _, answer := range found.Answers {
		for _, row := range answer.Rows[:min(len(answer.Rows), thumbnailRanks)] {
			name := replica.Name{Publisher: publishers[row], ID: ids[row]}
			if offers[name.Publisher].hasThumbnails && rowsOf[name] == nil {
				wanted[name.Publisher] = append(wanted[name.Publisher], name.ID)
			}
			rowsOf[name] = append(rowsOf[name], row)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	byRow := make([]thumbnail.Thumbnail, len(ids))
	m.fetchThumbnails(wanted, func(name replica.Name, t thumbnail.Thumbnail) {
		for _, row := range rowsOf[name] {
			byRow[row] = t
		}
	})
	found.Thumbnails = func(rows []int) table.Column {
		return thumbnail.NewColumn(batch.Map(rows, func(row int) thumbnail.Thumbnail { return byRow[row] }))
	}
	return nil
}

// fetchThumbnails asks for the ids of each publisher, a few in each round. Calls of take may overlap.
func (m *machines) fetchThumbnails(wanted map[string][]string, take func(replica.Name, thumbnail.Thumbnail)) {
	var rounds []map[string][]string
	for publisher, ids := range wanted {
		for i, some := range slices.Collect(slices.Chunk(ids, thumbnailsAtOnce)) {
			if i == len(rounds) {
				rounds = append(rounds, map[string][]string{})
			}
			rounds[i][publisher] = some
		}
	}
	var group sync.WaitGroup
	for _, round := range rounds {
		client := <-m.idle
		group.Go(func() {
			m.fetchRound(client, round, take)
			m.idle <- client
		})
	}
	group.Wait()
}

func (m *machines) fetchRound(client *replica.Client, wanted map[string][]string, take func(replica.Name, thumbnail.Thumbnail)) {
	gathered := client.Gather(func(publisher string) []byte {
		if wanted[publisher] == nil {
			return nil
		}
		return thumbnailRequest(wanted[publisher])
	})
	for _, r := range gathered.Responses {
		ids := wanted[r.Publisher]
		thumbnails, err := decodeResponse(r, func(d *wire.Decoder) []thumbnail.Thumbnail {
			return batch.Map(ids, func(string) thumbnail.Thumbnail { return decodeThumbnail(d) })
		})
		if err != nil {
			m.warn(lackOfThumbnails+r.Publisher, err)
			continue
		}
		for i, id := range ids {
			take(replica.Name{Publisher: r.Publisher, ID: id}, thumbnails[i])
		}
	}
}
