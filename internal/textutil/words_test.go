package textutil

import (
	"slices"
	"strings"
	"testing"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, " — … ": 0, "one two, three.": 3, "don't stop l’été": 3, "'quoted' words": 2, "snake_case x86": 2, "Привет, мир": 2,
		"cafe\u0301 noir": 2, "नमस्ते दुनिया": 2, "안녕하세요 세계": 2, "東京の天気は晴れ": 4, "Go言語 1": 3, "ภาษาไทยง่าย": 3,
		strings.Repeat("日本語。", 1000): 1500,
	} {
		if got := Count(text); got != want {
			t.Errorf("%.30q has %d words, want %d", text, got, want)
		}
	}
}

func TestHashesIgnoreCaseAndSeparators(t *testing.T) {
	a, b := slices.Collect(Hashes("École—GO言語")), slices.Collect(Hashes(" école go 言 語."))
	if len(a) != 4 || !slices.Equal(a, b) || len(slices.Compact(slices.Sorted(slices.Values(a)))) != 4 {
		t.Errorf("got %x and %x, want the same four distinct hashes", a, b)
	}
}

func TestTruncateKeepsCharactersWhole(t *testing.T) {
	for limit, want := range []string{"", "a", "a", "aé", "aé", "aé", "aé日", "aé日"} {
		if got := Truncate("aé日", limit); got != want {
			t.Errorf("to %d bytes: got %q, want %q", limit, got, want)
		}
	}
}
