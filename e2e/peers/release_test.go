package peers

import (
	"encoding/csv"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each archive holds the models, signatures, indexes and server folders that a release stored, and
// the answers that it gave from them. releases/store.sh makes one.
func TestReleasedFilesGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../..")
	check(t, err)
	archives, _ := filepath.Glob(root + "/e2e/peers/releases/*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("there is no archive of a release")
	}
	for _, archive := range archives {
		l := newLab(t)
		l.run("tar -xzf %q", archive)
		got := strings.Split(l.run("ROOT=%q HOST=%s %q", root, l.host, filepath.Dir(archive)+"/ask.sh"), "# ")
		want := strings.Split(string(l.read("answers.txt")), "# ")
		if len(got) != len(want) {
			t.Fatalf("%s: got %d answers, want %d", archive, len(got), len(want))
		}
		for i := 1; i < len(want); i++ {
			if !isSameAnswer(t, got[i], want[i]) {
				t.Errorf("%s: got %swant %s", archive, got[i], want[i])
			}
		}
	}
}

// isSameAnswer compares two tables under a title. Today's may have more columns.
func isSameAnswer(t *testing.T, gotText, wantText string) bool {
	got, want := rowsBelowTitle(t, gotText), rowsBelowTitle(t, wantText)
	if len(got) != len(want) || len(want) < 2 {
		return false
	}
	tolerance := 2e-3 // the rounding of other instruction sets
	if strings.HasPrefix(wantText, "the photo index") {
		tolerance = 1e-2 // its query is a JPEG, and decoders round differently
	}
	for column, name := range want[0] {
		at := slices.Index(got[0], name)
		for row := range want {
			if at < 0 || !isSameCell(got[row][at], want[row][column], tolerance) {
				return false
			}
		}
	}
	return true
}

func rowsBelowTitle(t *testing.T, text string) [][]string {
	_, table, _ := strings.Cut(text, "\n")
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	check(t, err)
	return rows
}

func isSameCell(got, want string, tolerance float64) bool {
	x, xErr := strconv.ParseFloat(got, 64)
	y, yErr := strconv.ParseFloat(want, 64)
	return got == want || xErr == nil && yErr == nil && math.Abs(x-y) <= tolerance+1e-5*math.Abs(y)
}
