package cli

import (
	"errors"
	"strconv"
	"strings"
)

// Size is a number of bytes, such as 800M or 1.5GiB. Units are powers of 1,024, as in sort and Slurm.
func Size(to *int, name, usage string) Flag {
	flag := newFlag(to, name, "SIZE", usage, func(text string) (int, error) {
		number := strings.TrimRight(text, "KMGTBkmgtbi ")
		power := strings.Index("BKMGT", strings.ToUpper(strings.TrimSpace(text[len(number):]) + "B")[:1])
		x, err := strconv.ParseFloat(number, 64)
		if x *= float64(int(1) << (10 * max(0, power))); err != nil || power < 0 || !(x >= 0 && x < 1<<60) {
			return 0, errors.New("want a size such as 800M or 2G")
		}
		return int(x), nil
	})
	flag.initial = ""
	return flag
}
