package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// Flag is an option that writes to a variable, whose value beforehand is the default.
// A value out of range is wrong usage.
type Flag struct {
	name, alias, usage string
	// placeholder stands for the value in help; a switch has none.
	placeholder string
	initial     string
	// choices are the values to complete, if they are few.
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
	f.alias = name
	return f
}

func (f Flag) isCalled(name string) bool { return name == f.name || name != "" && name == f.alias }

func newFlag[T any](to *T, name, placeholder, usage string, parse func(string) (T, error)) Flag {
	return Flag{name: name, placeholder: placeholder, usage: usage, initial: fmt.Sprint(*to), set: func(text string) (err error) {
		*to, err = parse(text)
		return err
	}}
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

// Choice is one of some words.
func Choice[T ~string](to *T, name string, choices []T, usage string) Flag {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	list := strings.Join(words, ", ")
	flag := newFlag(to, name, "WORD", usage+": "+list, func(text string) (T, error) {
		if !slices.Contains(words, text) {
			return "", fmt.Errorf("want one of %s", list)
		}
		return T(text), nil
	})
	flag.choices = words
	return flag
}

// flagValue adapts a Flag to the library.
type flagValue struct {
	Flag
	// mirrored is what the library copies from one name of a flag to its other name.
	mirrored string
}

func (v *flagValue) String() string   { return v.mirrored }
func (v *flagValue) IsBoolFlag() bool { return v.placeholder == "" }

func (v *flagValue) Set(text string) error {
	v.mirrored = text
	return v.set(text)
}

func (f Flag) toLibrary() urfave.Flag {
	generic := &urfave.GenericFlag{Name: f.name, Value: &flagValue{Flag: f}}
	if f.alias != "" {
		generic.Aliases = []string{f.alias}
	}
	return generic
}
