package jsontext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzParse holds Parse to what encoding/json makes of the same text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":"1","a":"2","A":"3"}`, `{"a":"\\\"[\u00e9"}`, `{"a":`, `[]`, `{"b":{"c":["}"]},"n":-1,"z":null ,"a":"\ud83d\ude00\ud83d\n\/"}`, `{"\u0061":"x"} `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]any
		valid := json.Unmarshal([]byte(text), &want) == nil && want != nil
		got, err := Parse(text)
		if valid && err != nil && CheckDepth(text) == nil || err == nil && !json.Valid([]byte(text)) {
			t.Fatalf("Parse says %v, encoding/json says valid=%v", err, valid)
		}
		if !valid || err != nil || !utf8.ValidString(text) {
			return
		}
		for key, value := range want {
			if _, isText := value.(string); isText && got.Get(key).Str != value || (value == nil) == got.Get(key).Exists() {
				t.Errorf("%q is %q, want %q", key, got.Get(key).Raw, value)
			}
		}
	})
}

func TestStructureIsCheckedAroundLongStrings(t *testing.T) {
	content := strings.Repeat(`["a\"]`+"\n", longString)
	quoted, _ := json.Marshal(content)
	for text, valid := range map[string]bool{
		`{"a":LONG}`: true, `{"b":[LONG,"x"],"a":LONG,"c":"\""}`: true,
		`{"a":LONG`: false, `{"a":LONG LONG}`: false, `{"a":LONG,"b":"\q"}`: false, `{"a":` + string(quoted[:len(quoted)-1]) + `}`: false,
	} {
		got, err := Parse(strings.ReplaceAll(text, "LONG", string(quoted)))
		if valid != (err == nil) || valid && got.Get("a").Str != content {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}
