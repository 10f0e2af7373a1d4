package ingest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gossipdex/internal/files"
)

// This file tells by their names which files of a folder are the shards of its table. A file is passed
// over only if it is known to hold no rows, so one that is not understood is an error.

const nameTheFiles = "name the files to read"

const (
	binaryExtensions = `parquet|pq|arrows?|feather|ipc|np[yz]|[fib]vecs|(f|f16|i|u8|i8)bin`
	tableExtensions  = binaryExtensions + `|csv|tsv|txt|jsonl?|ndjson`
)

var (
	binaryName = regexp.MustCompile(`(?i)\.(` + binaryExtensions + `)(\.gz|\.zst)?$`)
	// endings are what two copies of one table may differ in.
	endings = regexp.MustCompile(`(?i)(\.(` + tableExtensions + `|gz|zst|snappy|bak|old|orig)|~)+$`)

	sidecarName = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(^|/)(readme|licen[cs]e|copying|notice|citation|changelog|(md5|sha\d+|check)sums?)(\.(txt|cff))?$`,
		`\.(md|rst|pdf|html?|py|ipynb|sh|ya?ml|toml|log|lock|crc|md5|sha\d+|jpe?g|png|gif|svg|webp)$`,
		`(^|/)(thumbs\.db|desktop\.ini)$|_\$folder\$$`,
		`(^|/)_(success|(common_)?metadata|(started|committed)_\w+)$|(^|/)_temporary/`, // Spark
		`(^|/)(dataset_(infos?|dict)\.json|cache-[0-9a-f]{16}\w*\.arrow)$`,             // Hugging Face
	}, "|"))
	// descriptionName is a sidecar unless the shards are .json files too.
	descriptionName = regexp.MustCompile(`(?i)(^|/)_?(state|meta(data)?|info|config|schema|manifest)\.json$`)
	// underscored is what Spark and pyarrow would pass over, and others read.
	underscored = regexp.MustCompile(`(^|/)_[^=/]*(/|$)`)

	digitRun = regexp.MustCompile(`\d+`)
	// serial is a number, a hash or a part of a UUID.
	serial = regexp.MustCompile(`[-_. ]*([0-9a-f]{8}(-?[0-9a-f]{4}){2,}|\d+)`)
	// counted is how Hugging Face and TensorFlow name a shard.
	counted = regexp.MustCompile(`^(.*?)\d+-of-(\d+)`)
)

const logged = "whose log says which files and rows count; export it as plain Parquet"

// signs are the files that show that a folder must not be read as it stands.
var signs = []struct {
	name  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`(^|/)_delta_log/`), "a Delta table, " + logged},
	{regexp.MustCompile(`(^|/)metadata/.*\.metadata\.json(\.gz)?$`), "an Iceberg table, " + logged},
	{regexp.MustCompile(`(^|/)\.hoodie(/|$)`), "a Hudi table, " + logged},
	{regexp.MustCompile(`(^|/)_spark_metadata/`), "the output of a Spark stream, " + logged},
	{regexp.MustCompile(`^xl/workbook\.|^content\.xml$`), "a spreadsheet; save the sheet as CSV"},
	{regexp.MustCompile(`(^|/)[^./][^/]*\.(_COPYING_|part|crdownload|incomplete|tmp)$`), "an unfinished copy; finish or remove it"},
}

func isSidecar(m files.Member) bool { return m.IsHidden() || sidecarName.MatchString(m.Name) }

// ShardPaths lists the files that Open may read as the table of a folder. A folder of .siftgeo files has none.
func ShardPaths(folder string) (paths []string) {
	for m, err := range files.Members(folder, nil) {
		if err != nil || isSiftgeoMember(m) { // Open reports the error
			return nil
		}
		if !isSidecar(m) {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// findShards returns the members that hold rows, in natural order. The file of --ids is none.
func findShards(all []files.Member, idsPath string) ([]files.Member, error) {
	if err := checkSigns(all); err != nil {
		return nil, err
	}
	shards := slices.DeleteFunc(slices.Clone(all), func(m files.Member) bool { return isSidecar(m) || files.AreSame(idsPath, m.Path) })
	isDescription := func(m files.Member) bool { return descriptionName.MatchString(m.Name) }
	if !slices.ContainsFunc(shards, func(m files.Member) bool { return files.Extension(m.Name) == ".json" && !isDescription(m) }) {
		shards = slices.DeleteFunc(shards, isDescription)
	}
	switch {
	case len(all) == 0:
		return nil, ErrEmpty
	case len(shards) == 0:
		return nil, fmt.Errorf("it holds no tables or .siftgeo files (but %s); images go to extract", all[0].Name)
	}
	sortNaturally(shards)
	return shards, checkNoCopies(shards)
}

// passedOver lists the files that are no shards, except those that a user would not miss.
func passedOver(all, shards []files.Member, idsPath string) (names []string) {
	isShard := make(map[string]bool, len(shards))
	for _, m := range shards {
		isShard[m.Name] = true
	}
	for _, m := range all {
		if !isShard[m.Name] && !m.IsHidden() && !underscored.MatchString(m.Name) && !files.AreSame(idsPath, m.Path) {
			names = append(names, m.Name)
		}
	}
	return names
}

func checkSigns(all []files.Member) error {
	var pending string
	var isCommitted bool
	for _, m := range all {
		for _, sign := range signs {
			if sign.name.MatchString(m.Name) {
				return fmt.Errorf("%s shows %s", m.Name, sign.cause)
			}
		}
		if strings.Contains("/"+m.Name, "/_temporary/") {
			pending = m.Name
		}
		isCommitted = isCommitted || path.Base(m.Name) == "_SUCCESS"
	}
	if pending != "" && !isCommitted {
		return fmt.Errorf("it has %s and no _SUCCESS, so the job that writes it has not finished", pending)
	}
	return nil
}

// sortNaturally puts emb_2 before emb_10.
func sortNaturally(members []files.Member) {
	padded := make(map[string]string, len(members))
	for _, m := range members {
		padded[m.Name] = digitRun.ReplaceAllStringFunc(m.Name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	slices.SortFunc(members, func(a, b files.Member) int {
		return cmp.Or(cmp.Compare(padded[a.Name], padded[b.Name]), cmp.Compare(a.Name, b.Name))
	})
}

func checkNoCopies(shards []files.Member) error {
	byStem := make(map[string]string, len(shards))
	for _, m := range shards {
		stem := endings.ReplaceAllString(m.Name, "")
		if other, taken := byStem[stem]; taken {
			return fmt.Errorf("%s and %s may hold the same rows; %s", other, m.Name, nameTheFiles)
		}
		byStem[stem] = m.Name
	}
	return nil
}

// checkOneSet returns an error if the names show that the shards are more or less than one table.
func checkOneSet(shards []files.Member) error {
	var firstSplit, firstName string
	present := map[[2]string]int{}
	for _, m := range shards {
		if underscored.MatchString(m.Name) != underscored.MatchString(shards[0].Name) {
			return fmt.Errorf("only one of %s and %s has a leading _, which hides a file from Spark; %s", shards[0].Name, m.Name, nameTheFiles)
		}
		if split := splitOf(m); split != "" {
			firstSplit = cmp.Or(firstSplit, split)
			firstName = cmp.Or(firstName, m.Name)
			if split != firstSplit {
				return fmt.Errorf("%s and %s are of different splits; %s, or their folders", firstName, m.Name, nameTheFiles)
			}
		}
		if match := counted.FindStringSubmatch(m.Name); match != nil {
			present[[2]string(match[1:])]++
		}
	}
	for _, m := range shards {
		if match := counted.FindStringSubmatch(m.Name); match != nil {
			found := present[[2]string(match[1:])]
			if total, _ := strconv.Atoi(match[2]); found < total { // one out of range is the largest int
				return fmt.Errorf("%s is one of %d shards, but it holds only %d; %s", m.Name, total, found, nameTheFiles)
			}
		}
	}
	return nil
}

var splitWords = strings.Fields("train training test testing validation valid val dev base learn corpus documents query queries groundtruth")

// splitOf returns the words in a path that name a part of a data set. A partition's folder has none,
// as its value becomes a column.
func splitOf(m files.Member) string {
	var found []string
	for part := range strings.SplitSeq(strings.ToLower(m.Name), "/") {
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if slices.Contains(splitWords, word) && !strings.Contains(part, "=") {
				found = append(found, word)
			}
		}
	}
	return strings.Join(slices.Compact(found), " ")
}

// stem is a file's name without its folders and endings.
func stem(m files.Member) string { return endings.ReplaceAllString(path.Base(m.Name), "") }

// series is what the names of numbered files have in common, such as emb for emb_0.npy.
func series(m files.Member) string { return serial.ReplaceAllString(stem(m), "") }
