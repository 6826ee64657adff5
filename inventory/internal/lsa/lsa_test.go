package lsa

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func fit(t *testing.T, texts ...string) *Model {
	var corpus Corpus
	for _, text := range texts {
		corpus.Add(text)
	}
	model, err := corpus.Fit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float32
	for i := range a {
		ab += a[i] * b[i]
		aa += a[i] * a[i]
		bb += b[i] * b[i]
	}
	return float64(ab) / math.Sqrt(float64(aa*bb))
}

// subjects returns texts on twenty subjects, each with five of its subject's eight words.
func subjects() (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		text := ""
		for _, word := range random.Perm(8)[:5] {
			text += fmt.Sprintf("s%dw%d ", i%20, word)
		}
		texts = append(texts, text)
	}
	return texts
}

func TestWordsThatOccurTogetherLieClose(t *testing.T) {
	m := fit(t, subjects()...)
	query := m.QueryVector("s3w0 s3w1")
	if same, other := cosine(query, m.Vector("s3w2 s3w3")), cosine(query, m.Vector("s4w2 s4w3")); !(same > 0.9 && math.Abs(other) < 0.1) {
		t.Errorf("without a shared word, the same subject has a cosine of %.2f and another %.2f", same, other)
	}
}

func TestSingularVectorsAgreeWithAFullDecomposition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	a := make(sparse, 120)
	dense := mat.NewDense(120, 90, nil)
	for i := range a {
		for _, j := range random.Perm(90)[:20] {
			value := random.Float32() / float32(1+j)
			a[i] = append(a[i], cell{int32(j), value})
			dense.Set(i, j, float64(value))
		}
	}
	got := mat.NewDense(120, 5, nil)
	err := a.leftSingularVectors(t.Context(), 90, 5, func(row int, values []float32) {
		for k, value := range values {
			got.Set(row, k, float64(value))
		}
	})
	var full mat.SVD
	if err != nil || !full.Factorize(dense, mat.SVDThin) {
		t.Fatal("a decomposition failed: ", err)
	}
	var want mat.Dense
	full.UTo(&want)
	for k := range 5 {
		if agreement := math.Abs(mat.Dot(got.ColView(k), want.ColView(k))); math.Abs(agreement-1) > 1e-5 {
			t.Errorf("vector %d has a cosine of %v with the true one", k, agreement)
		}
	}
}

func TestAnyCorpusCanBeFittedStoredAndRead(t *testing.T) {
	for name, texts := range map[string][]string{
		"none": nil, "no words": {"the", "--"}, "one": {"Title\nbell"}, "all alike": {"bell lamp", "bell lamp", "bell lamp"},
		"some without words": {"bell", "the"}, "without spaces": {"東京の天気", "大阪の天気"}, "many": subjects(),
	} {
		m := fit(t, texts...)
		stored := m.Bytes()
		read, err := Read(stored)
		if err != nil || !bytes.Equal(fit(t, texts...).Bytes(), stored) {
			t.Fatalf("%s: reading gave %v, or a second fit differs", name, err)
		}
		for _, text := range append(texts, "unheard") {
			if got := read.Vector(text); len(got) == 0 || !slices.Equal(got, m.Vector(text)) { // A NaN equals nothing.
				t.Errorf("%s: %q has the vector %v, want %v", name, text, got, m.Vector(text))
			}
		}
		if _, err := Read(stored[:len(stored)/2]); err == nil {
			t.Errorf("%s: half of the model was read", name)
		}
	}
}

func TestKnows(t *testing.T) {
	const known = "b c d e f g h j k surname"
	m := fit(t, known, "m", "猫 東京都")
	if bytes.Contains(m.Bytes(), []byte("surnam")) {
		t.Error("the stored model spells out a word")
	}
	for text, want := range map[string]bool{
		"m\n" + known + " new": true, "new\n" + known: false, "m\nb new": false, "猫": true, "京都": true, "都": false,
	} {
		if got := m.Knows(text); got != want {
			t.Errorf("Knows(%q) = %v", text, got)
		}
	}
}
