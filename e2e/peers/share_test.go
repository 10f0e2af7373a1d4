package peers

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/index"
	"gossipdex/internal/thumbnail"
	"gossipdex/pkg/ingest"
)

// writePhotos gives each of three machines one view of six scenes, in photosN and signaturesN.arrow. All are
// in pooled.arrow too, and in queries.arrow as queries. The first two machines have tags.
func (l *lab) writePhotos() {
	l.write("tags.csv", "id,keywords\n100000.jpg,beach\n100101.jpg,beach\n100201.jpg,hill\n")
	l.run(`dataset synth scenes --groups 6 --width 160 -o scenes
		for i in 0 1 2; do mkdir photos$i; cp scenes/*$i.jpg photos$i; done
		for i in 0 1; do extract --keypoints --tags tags.csv photos$i -o bags$i.arrow; done
		extract --keypoints photos2 -o bags2.arrow
		gossiptrain kmeans --protocol central -k 256 --iterations 3 bags?.arrow -o model.arrow
		for i in 0 1 2; do encode asmk --compact --model model.arrow bags$i.arrow -o signatures$i.arrow; done
		encode asmk --compact --model model.arrow bags?.arrow -o pooled.arrow
		encode asmk --compact --query --model model.arrow bags?.arrow -o queries.arrow`)
}

// newSharers starts a server for each set of flags.
func (l *lab) newSharers(flags ...string) *cluster {
	c := &cluster{lab: l}
	for _, own := range flags {
		c.addWith("", l.newAddress(), own)
	}
	c.settle()
	return c
}

func sharingAs(machine int) string {
	return fmt.Sprintf("--share signatures%d.arrow --publisher lab%[1]d", machine)
}

const like = "--like queries.arrow "

// likeness is a row of results, without its cost.
type likeness struct {
	Query    string
	IDs      []string
	Scores   []float64
	Inliers  []any
	Points   any
	Complete bool
}

// wantAnswersOf compares with one machine that has a table.
func (c *cluster) wantAnswersOf(signatures, args string, isComplete bool) {
	c.Helper()
	got := rowsOf[likeness](c.lab, c.query(like+args+" --format jsonl 2>notes"))
	want := rowsOf[likeness](c.lab, c.run("fcquery --index %s %s --format jsonl", signatures, like+args))
	for i := range want {
		want[i].Complete = isComplete
	}
	if !slices.ContainsFunc(want, func(row likeness) bool { return len(row.IDs) > 0 }) {
		c.Fatalf("%s finds nothing", args)
	}
	c.wantSame(args, fmt.Sprint(got), fmt.Sprint(want))
}

func (c *cluster) wantNote(text string) {
	c.Helper()
	if notes := string(c.read("notes")); !strings.Contains(notes, text) {
		c.Errorf("got %q, want %q", notes, text)
	}
}

func TestSharersAnswerAsOneMachineWould(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writePhotos()
	c := l.newSharers(sharingAs(0), sharingAs(1), sharingAs(2))
	for _, args := range []string{"", "--top 0", "--top 2 --verify 4 --points", "--verify 0", "--min-score 0.1", "--exclude-self", "beach"} {
		c.wantAnswersOf("pooled.arrow", args, true)
	}
	for _, pair := range rowsOf[struct{ ID, Publisher string }](l, c.query(like+"--in-flight 64 --pairs --format jsonl")) {
		if pair.Publisher != "lab"+pair.ID[5:6] {
			t.Errorf("got %+v", pair)
		}
	}
	c.wantSame("who shares", c.run("peer status %s --format csv | cut -d, -f6,7", c.flags()), "publisher,shared\nlab0,6\nlab1,6\nlab2,6\n")

	c.kill(2)
	c.run("encode asmk --compact --model model.arrow bags[01].arrow -o two.arrow")
	c.wantAnswersOf("two.arrow", "", false)
	c.wantNote("no answer from lab2")
	c.run("rm -r %s", folderOf(2))
	c.restart(2)
	c.settle()
	c.wantAnswersOf("pooled.arrow", "", true)
	c.wantNoSignatureStored()
}

// entriesOf gives the keys and values in a stopped server's store, where compression may hide them from a search of its files.
func (c *cluster) entriesOf(server int) string {
	c.Helper()
	key, err := p2p.ReadKey(c.path("net.key"))
	check(c, err)
	store, err := index.OpenStore(c.path(folderOf(server)), key)
	check(c, err)
	defer store.Close()
	cursor, err := store.Cursor()
	check(c, err)
	var entries strings.Builder
	for ok := cursor.SeekGE(nil); ok; ok = cursor.Next() {
		entries.Write(cursor.Key())
		entries.Write(cursor.Value())
	}
	check(c, cursor.Close())
	return entries.String()
}

// wantNoSignatureStored stops the servers. The publishers' names show that the search can find what is stored.
func (c *cluster) wantNoSignatureStored() {
	c.Helper()
	var stored string
	for server := range c.servers {
		c.kill(server)
		stored += c.run("find %s -type f -exec cat {} +", folderOf(server))
		stored += c.entriesOf(server)
	}
	if !strings.Contains(stored, "lab2") {
		c.Error("the folders lack a publisher's name")
	}
	if strings.Contains(stored, ".jpg") {
		c.Error("a folder has a photo's name")
	}
	for _, photo := range rowsOf[struct{ Signs [][]uint8 }](c.lab, c.run("encode asmk --compact --model model.arrow bags?.arrow --format jsonl")) {
		if strings.Contains(stored, string(photo.Signs[0])) {
			c.Errorf("a folder has the signs %x", photo.Signs[0])
		}
	}
}

func TestASharerReadsTagsAsFcqueryDoes(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writePhotos()
	l.run(`encode asmk --compact --model model.arrow bags0.arrow --format jsonl | sed 's/"keywords":/"tags":/' >tags.jsonl`)
	l.newSharers("--share tags.jsonl").wantAnswersOf("tags.jsonl", "beach", true)
}

func TestASharerFollowsItsFile(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writePhotos()
	l.run("cp signatures1.arrow moving.arrow; encode asmk --compact --model model.arrow bags[12].arrow -o more.arrow")
	c := l.newSharers(sharingAs(0), "--share moving.arrow --publisher moving")
	c.run("cp more.arrow next; mv next moving.arrow")
	c.wantAnswersOf("pooled.arrow", "", true)

	c.run("gossiptrain kmeans --protocol central -k 256 --iterations 1 bags0.arrow -o other.arrow")
	for damage, cause := range map[string]string{
		"rm -f moving.arrow":                    "it cannot read its signatures",
		"head -c 5000 more.arrow >moving.arrow": "it cannot read its signatures",
		"encode asmk --compact --model other.arrow bags1.arrow -o moving.arrow": "model",
	} {
		c.run("%s", damage)
		c.wantAnswersOf("signatures0.arrow", "", false)
		c.wantNote("no answer from moving")
		c.wantNote(cause)
	}
	c.servers[1].says("cannot share.*moving.arrow")
	c.run("cp more.arrow moving.arrow")
	c.wantAnswersOf("pooled.arrow", "", true)

	// What is left has no majority.
	c.servers[1].pause()
	c.wantAnswersOf("signatures0.arrow", "", false)
}

func TestThumbnailsLeaveOnlyWhereTheirOwnerAllows(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writePhotos()
	l.run("printf 'taken at home' >>photos0/100000.jpg; rm photos0/100100.jpg")
	// Both have the same ids, and neither has a name.
	c := l.newSharers("--share signatures0.arrow --thumbnails photos0", "--share signatures0.arrow")
	names := strings.Fields(c.run("peer status %s --format csv | cut -d, -f6", c.flags()))
	giver, keeper := names[1], names[2]
	c.query(like + "--top 0 --pairs -o pairs.parquet")
	pairs, err := ingest.Open([]string{c.path("pairs.parquet")}, nil, ingest.Options{})
	check(t, err)
	rows, err := pairs.ReadAll()
	check(t, err)
	seen := 0
	for row, pair := range rowsOf[struct {
		ID, Publisher string
		Rank          int
	}](l, c.query(like+"--top 0 --pairs --format jsonl")) {
		var got thumbnail.Thumbnail
		check(t, rows.Column(thumbnail.Column).Unmarshal(row, &got))
		if isDue := pair.Publisher == giver && pair.Rank <= 10 && pair.ID != "100100.jpg"; isDue != (len(got.JPEG) > 0) {
			t.Fatalf("%+v has a thumbnail of %d bytes", pair, len(got.JPEG))
		} else if isDue {
			l.wantThumbnailOf("photos0/"+pair.ID, got)
			seen++
		}
	}
	if seen == 0 {
		t.Error("no thumbnail came")
	}
	c.run("peer query %s %s | evaluate report -o report.html; grep -q data:image/jpeg report.html", c.flags(), like)

	own := c.query("--like signatures0.arrow --top 1 --exclude-self --publisher " + giver + " --pairs --format jsonl")
	for _, pair := range rowsOf[struct{ Query, ID, Publisher string }](l, own) {
		if pair.ID != pair.Query || pair.Publisher != keeper {
			t.Errorf("got %+v", pair)
		}
	}

	c.kill(1)
	c.run("rm -r %s", folderOf(1))
	c.restart(1)
	c.servers[1].says("sharing publisher=" + keeper + " ")
}

func (l *lab) wantThumbnailOf(path string, got thumbnail.Thumbnail) {
	l.Helper()
	photo, err := jpeg.DecodeConfig(bytes.NewReader(l.read(path)))
	check(l, err)
	want, err := thumbnail.Make(l.read(path))
	check(l, err)
	if !bytes.Equal(got.JPEG, want.JPEG) || int(got.Width) != photo.Width || bytes.Contains(got.JPEG, []byte("taken at home")) {
		l.Fatalf("%s has a wrong thumbnail, of %d bytes and width %d", path, len(got.JPEG), got.Width)
	}
}

func TestWhatCannotBeSearchedIsRefused(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writePhotos()
	l.run("encode vlad --model model.arrow bags0.arrow -o dense.arrow")
	for file, cause := range map[string]string{"absent.arrow": "no such file", "photos0": "not a regular file", "bags0.arrow": "sparse", "model.arrow": "sparse", "dense.arrow": "sparse"} {
		l.fails(file+".*"+cause, "peer serve --key net.key --share %s", file)
	}
	l.fails("tags.csv: it is not a folder", "peer serve --key net.key --share signatures0.arrow --thumbnails tags.csv")

	c := l.newCluster(1)
	c.fails("no server of the network shares", "peer query %s %s", c.flags(), like)
	for _, file := range []string{"signatures0.arrow", "signatures2.arrow"} {
		c.fails(file+".*--share", "peer publish %s %s", c.flags(), file)
	}
	c.addWith("", c.newAddress(), sharingAs(0))
	c.settle()
	c.fails(`already shares as "lab0"`, "peer serve --key net.key --listen %s --join %s %s", c.newAddress(), c.entrance(), sharingAs(0))
	c.wantAnswersOf("signatures0.arrow", "", true)
}
