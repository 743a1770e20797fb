package jsontext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzParse holds Parse to what encoding/json makes of the same text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":"1","a":"2","A":"3"}`, `{"a":"\\\"[\u00e9"}`, `{"a":`, `[]`, `{"\u0061":"x"} `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		valid := json.Unmarshal([]byte(text), &want) == nil && want != nil
		got, err := Parse(text)
		if valid && err != nil && CheckDepth(text) == nil || err == nil && !json.Valid([]byte(text)) {
			t.Fatalf("Parse says %v, encoding/json says valid=%v", err, valid)
		}
		if value, ok := want["a"].(string); ok && err == nil && utf8.ValidString(text) && !strings.ContainsRune(value, utf8.RuneError) && got.Get("a").Str != value {
			t.Errorf("got %q, want %q", got.Get("a").Str, value)
		}
	})
}
