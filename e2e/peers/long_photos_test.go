package peers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// photoLab has a lone copy of the scripts, the Holidays photos, and their queries: all of them, and each half by group.
func photoLab(t *testing.T) (l *lab, data string) {
	l, data = longLab(t)
	scripts, err := filepath.Abs("../../pipelines")
	check(t, err)
	l.run(`mkdir pipelines holidays all even odd; cp %s/*.sh pipelines; ln -s %s/holidays/*.jpg holidays
		cp holidays/*00.jpg all; cp all/???[02468]00.jpg even; cp all/???[13579]00.jpg odd; ls holidays >truth.txt`, scripts, data)
	return l, data
}

// mapOf is the mAP of search.sh, given all that goes before the queries.
func (l *lab) mapOf(what, args string) (ofAll float64) {
	for _, queries := range []string{"even", "odd", "all"} {
		l.run("pipelines/search.sh %s %s --top 0 -o results.arrow", args, queries)
		if l.figures("evaluate hops results.arrow")("complete") != 1 {
			l.Errorf("%s: some answers are incomplete", what)
		}
		ofAll = l.figures("evaluate map -q --labels holidays --truth truth.txt results.arrow")("map")
		l.Logf("%s, %s groups: mAP %.4f", what, queries, ofAll)
	}
	return ofAll
}

func TestPhotoSearchOnOneMachine(t *testing.T) {
	l, data := photoLab(t)
	l.run("pipelines/index.sh holidays index")
	size := len(l.read("index/photo-signatures.arrow")) / len(l.glob("holidays/*"))
	if t.Logf("%d bytes a photo", size); size > 32_000 || l.mapOf("alone", "index") < 0.92 {
		t.Fail()
	}
	// As the rule holidays wants, each distractor is named as the second photo of a group of its own.
	l.run(`n=5000; for f in %s/distractors/*.jp*g; do ln -s "$f" holidays/$((n++))01.jpg; done; ls holidays >truth.txt`, data)
	l.run("pipelines/index.sh holidays larger")
	if l.mapOf("with distractors", "larger") < 0.91 {
		t.Fail()
	}
}

func TestPhotoSearchAcrossMachines(t *testing.T) {
	for _, machines := range []int{3, 16} {
		t.Run(fmt.Sprint(machines), func(t *testing.T) {
			l, _ := photoLab(t)
			photos := l.glob("holidays/*")
			for i, at := range rand.New(rand.NewPCG(1, uint64(machines))).Perm(len(photos)) {
				folder := l.path(fmt.Sprint("photos", i%machines))
				check(t, os.MkdirAll(folder, 0o700))
				check(t, os.Symlink(l.path(photos[at]), filepath.Join(folder, filepath.Base(photos[at]))))
			}
			first := l.newAddress()
			var runs []*process
			var sharing []string
			for i, listen := 0, first; i < machines; i, listen = i+1, l.newAddress() {
				runs = append(runs, l.start("pipelines/index.sh --key net.key --listen %s --join %s --nodes %d photos%d index%[4]d", listen, first, machines, i))
				sharing = append(sharing, fmt.Sprintf("--share index%d/photo-signatures.arrow --publisher lab%[1]d", i))
			}
			for _, run := range runs {
				run.exits(0)
			}
			c := l.newSharers(sharing...)
			across := l.mapOf("across", c.flags()+" index0")
			l.run("mkdir pooled; cp index0/photo-model.arrow pooled; pipelines/index.sh holidays pooled")
			if pooled := l.mapOf("pooled", "pooled"); across < 0.89 || math.Abs(across-pooled) > 0.005 {
				t.Fail()
			}
			// The smallest table of signatures would not fit.
			if stored := l.run("find data* -type f -exec cat {} +"); strings.Contains(stored, ".jpg") || len(stored)/machines > 500_000 {
				t.Errorf("the servers' folders hold %d bytes, or name a photo", len(stored))
			}
		})
	}
}
