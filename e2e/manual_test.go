package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fixtures makes the files that the manual's examples take for granted.
const fixtures = `
dataset synth scenes --groups 45 --width 96 -o photos
dataset synth scenes --groups 2 --width 96 -o Pictures
echo '{"id": "100000.jpg", "keywords": ["beach"]}' > Pictures/tags.jsonl
cp Pictures/100001.jpg query.jpg
extract --tags photos/tags.jsonl photos > photos.arrow
partition --nodes 4 photos.arrow > bags.arrow
gossiptrain kmeans -k 8 --iterations 5 --trace trace.arrow bags.arrow > codebook.arrow
gossiptrain encoder --for asmk --model codebook.arrow bags.arrow > model.arrow
encode vlad --model codebook.arrow bags.arrow > signatures.arrow
gossiptrain pca --dims 16 signatures.arrow | encode project --model - signatures.arrow > short.arrow
dataset synth descriptions -o articles.jsonl
dataset synth queries articles.jsonl -o queries.jsonl
cp articles.jsonl citeulike.jsonl
head -n 2 articles.jsonl > changes.jsonl
{ echo image,x,y; for i in $(seq 40); do echo "$((i / 10)).jpg,$i,$((i * i % 7))"; done; } > descriptors.csv
{ echo id,age,spent,town; for i in $(seq 60); do echo "c$i,$((20 + i % 3 * 20 + i % 5)),$((i * i % 17 * 100)),town$((i % 4))"; done; echo 'c61,?,0,'; } > customers.csv
`

var (
	// Only blocks that say so are run: others name addresses, or take long.
	testedBlock = regexp.MustCompile("(?ms)^```(sh|python) tested\n(.*?)^```")
	link        = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
)

func manualPages(t *testing.T, root string) []string {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages:", err)
	}
	return append(pages, filepath.Join(root, "README.md"))
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// homeAndPath is the environment of a user who has the commands of bin.
func homeAndPath(home, bin string) []string {
	return append(os.Environ(), "HOME="+home, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// runManual runs each page's examples in order, in a folder of the page's own.
func runManual(t *testing.T, root, bin string) {
	run := func(t *testing.T, folder string, program ...string) {
		command := exec.Command(program[0], program[1:]...)
		command.Dir = folder
		command.Env = homeAndPath(folder, bin)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s\n%v\n%.2000s", program[len(program)-1], err, strings.ToValidUTF8(string(output), ""))
		}
	}
	given := t.TempDir()
	run(t, given, "bash", "-e", "-o", "pipefail", "-c", fixtures)
	run(t, given, "cp", "-R", filepath.Join(root, "pipelines"), ".")
	for _, page := range manualPages(t, root) {
		blocks := testedBlock.FindAllStringSubmatch(read(t, page), -1)
		if len(blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			run(t, folder, "cp", "-R", given+"/.", ".")
			for _, block := range blocks {
				switch python := os.Getenv("PYTHON"); {
				case block[1] == "sh":
					run(t, folder, "bash", "-e", "-o", "pipefail", "-c", block[2])
				case python == "":
					t.Skip("set PYTHON to an interpreter with pyarrow and polars")
				default:
					run(t, folder, python, "-c", block[2])
				}
			}
		})
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	notInAnchors := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, page := range slices.Concat(manualPages(t, ".."), tutorials(t, ".."), []string{"../CHANGELOG.md"}) {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), match[1]), match[2]
			if match[1] == "" {
				target = page
			}
			_, err := os.Stat(target)
			found := err == nil
			if found && anchor != "" {
				found = false
				for line := range strings.Lines(read(t, target)) {
					title := strings.TrimSpace(notInAnchors.ReplaceAllString(strings.ToLower(line), ""))
					found = found || line[0] == '#' && strings.ReplaceAll(title, " ", "-") == anchor
				}
			}
			if !found {
				t.Errorf("%s: %s", page, match[0])
			}
		}
	}
}
