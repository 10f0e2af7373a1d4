package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v2"
)

// Flag is an option that writes to a variable, whose value beforehand is the default.
// A value out of range is wrong usage.
type Flag struct {
	name, usage string
	aliases     []string
	// placeholder stands for the value in help; a switch has none.
	placeholder string
	initial     string
	// choices are the values to list and to complete, if they are few.
	choices          []string
	set              func(string) error
	required, hidden bool
}

// Required returns the flag as one that must be given.
func (f Flag) Required() Flag {
	f.required = true
	return f
}

// Alias returns the flag with a second name.
func (f Flag) Alias(name string) Flag {
	f.aliases = []string{name}
	return f
}

func newFlag[T any](to *T, name, placeholder, usage string, parse func(string) (T, error)) Flag {
	set := func(text string) (err error) {
		*to, err = parse(text)
		return err
	}
	return Flag{name: name, placeholder: placeholder, usage: usage, initial: fmt.Sprint(*to), set: set}
}

// Int is a whole number from low to high, in base 10.
func Int(to *int, name string, low, high int, usage string) Flag {
	return newFlag(to, name, "N", usage, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("want a whole number from %d to %d", low, high)
		}
		return n, nil
	})
}

// Float is a number from low to high.
func Float[T float32 | float64](to *T, name string, low, high float64, usage string) Flag {
	return newFlag(to, name, "X", usage, func(text string) (T, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x >= low && x <= high) {
			return 0, fmt.Errorf("want a number from %g to %g", low, high)
		}
		return T(x), nil
	})
}

// Limit is a number from low to high, or inf for none.
func Limit(to *float64, name string, low, high float64, usage string) Flag {
	f := newFlag(to, name, "X|inf", usage, func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x >= low && x <= high || math.IsInf(x, 1)) {
			return 0, fmt.Errorf("want a number from %g to %g, or inf", low, high)
		}
		return x, nil
	})
	f.initial = strings.Replace(f.initial, "+Inf", "inf", 1)
	return f
}

// Bool is a switch, which --name=false turns off.
func Bool(to *bool, name, usage string) Flag {
	return newFlag(to, name, "", usage, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, errors.New("want true or false")
		}
		return on, nil
	})
}

// String is any text. The placeholder, such as FILE, stands for it in help.
func String[T ~string](to *T, name, placeholder, usage string) Flag {
	return newFlag(to, name, placeholder, usage, func(text string) (T, error) { return T(text), nil })
}

// Strings is text that may be given several times.
func Strings(to *[]string, name, placeholder, usage string) Flag {
	return Flag{name: name, placeholder: placeholder, usage: usage, set: func(text string) error {
		*to = append(*to, text)
		return nil
	}}
}

// List is words with commas between them. It may be given several times.
func List(to *[]string, name, placeholder, usage string) Flag {
	return Flag{name: name, placeholder: placeholder, usage: usage, set: func(text string) error {
		*to = append(*to, strings.Split(text, ",")...)
		return nil
	}}
}

// Choice is one of some words.
func Choice[T any](to *T, name string, choices []T, usage string) Flag {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = fmt.Sprint(choice)
	}
	f := newFlag(to, name, "WORD", usage, func(text string) (T, error) {
		i := slices.Index(words, text)
		if i < 0 {
			return *to, fmt.Errorf("want one of %s", strings.Join(words, ", "))
		}
		return choices[i], nil
	})
	f.choices = words
	return f
}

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

// Size is a number of bytes, such as 800M or 1.5GiB. Units are powers of 1,024, as in sort and Slurm.
func Size(to *int, name, usage string) Flag {
	f := newFlag(to, name, "SIZE", usage, func(text string) (int, error) {
		number := strings.TrimRight(text, "KMGTBkmgtbi ")
		unit := strings.ToUpper(strings.TrimSpace(text[len(number):])) + "B"
		power := strings.IndexByte("BKMGT", unit[0])
		x, err := strconv.ParseFloat(number, 64)
		x = math.Ldexp(x, 10*power)
		if err != nil || power < 0 || !(x >= 0 && x < 1<<60) {
			return 0, errors.New("want a size such as 800M or 2G")
		}
		return int(x), nil
	})
	f.initial = ""
	return f
}

// libraryFlag is a Flag as the library wants it.
type libraryFlag struct {
	*urfave.GenericFlag
	own Flag
}

func (f Flag) toLibrary() *libraryFlag {
	generic := &urfave.GenericFlag{Name: f.name, Aliases: f.aliases, Required: f.required, Hidden: f.hidden, Value: &flagValue{Flag: f}}
	return &libraryFlag{generic, f}
}

// flagValue keeps the text that it was given, which the library copies to the flag's other name.
type flagValue struct {
	Flag
	text string
}

func (v *flagValue) String() string   { return v.text }
func (v *flagValue) IsBoolFlag() bool { return v.placeholder == "" }

func (v *flagValue) Set(text string) error {
	v.text = text
	return v.set(text)
}
