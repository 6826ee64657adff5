package extract

import (
	"context"
	"errors"
	"testing"
)

func TestACancelledSearchIsNoUnknownValue(t *testing.T) {
	e, err := compile([]Field{{Name: "price", Kind: CSS, Expr: "p"}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if values, err := e.values(ctx, []byte("<p>12")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", values, err)
	}
}
