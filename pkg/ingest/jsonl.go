package ingest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

var errTooWide = fmt.Errorf("it passes the limit of %d columns", maxColumns)

// splitJSONLines gives each key a column of raw JSON values.
func splitJSONLines(c chunk) (sheet, error) {
	var s sheet
	places := map[string]int{}
	for line, text := range c.lines() {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		if err := checkObject(text); err != nil {
			return sheet{}, fmt.Errorf("line %d: %w", line, err)
		}
		row := len(s.lines)
		s.lines = append(s.lines, line)
		for key, value := range gjson.Parse(text).ForEach {
			place, known := places[key.Str]
			if !known {
				place = len(s.names)
				places[key.Str] = len(s.names)
				s.names = append(s.names, key.Str)
				s.columns = append(s.columns, nil)
			}
			if len(s.columns[place]) > row {
				return sheet{}, fmt.Errorf("line %d: the key %q stands twice", line, key.Str)
			}
			if len(s.names)*len(s.lines) > 32*len(c.text) {
				return sheet{}, fmt.Errorf("line %d: the objects share too few keys to make a table", line)
			}
			if value.Type != gjson.Null {
				s.columns[place] = append(padTo(s.columns[place], row), value.Raw)
			}
		}
	}
	for i := range s.columns {
		s.columns[i] = padTo(s.columns[i], len(s.lines))
	}
	return s, nil
}

func padTo(cells []string, rows int) []string {
	return append(cells, make([]string, rows-len(cells))...)
}

func checkObject(text string) error {
	if !json.Valid([]byte(text)) {
		return fmt.Errorf("it is not one JSON object: %w", json.Unmarshal([]byte(text), new(any)))
	}
	if text[0] != '{' {
		return fmt.Errorf("it is not a JSON object: %.20s", text)
	}
	return nil
}
