package cli

import (
	"fmt"
	"time"
)

// Duration is a time such as 90s or 5m, of at least low.
func Duration(to *time.Duration, name string, low time.Duration, usage string) Flag {
	const high = 1000 * time.Hour
	return newFlag(to, name, "TIME", usage, func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil || d < low || d > high {
			return 0, fmt.Errorf("want a time such as 90s or 5m, from %v to 1000h", low)
		}
		return d, nil
	})
}
