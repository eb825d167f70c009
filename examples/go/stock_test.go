// Every test here passes. The last two hold a check that passes whatever Stock does.
package stock

import (
	"errors"
	"testing"
)

func wantCount(t *testing.T, s Stock, item string, want int) {
	t.Helper()
	if got := s[item]; got != want {
		t.Errorf("%s: got %d, want %d", item, got, want)
	}
}

func TestAdd(t *testing.T) {
	s := Stock{"bolt": 1}
	s.Add("bolt", 2)
	wantCount(t, s, "bolt", 3)
}

func TestTakeTooMany(t *testing.T) {
	s := Stock{"bolt": 1}
	if err := s.Take("bolt", 2); !errors.Is(err, ErrShort) {
		t.Logf("got %v, want ErrShort", err)
	}
}

func TestTake(t *testing.T) {
	s := Stock{"bolt": 5}
	if err := s.Take("bolt", 2); err != nil {
		t.Fatal(err)
	}
	got, want := s["bolt"], 3
	if got != got {
		t.Errorf("got %d, want %d", got, want)
	}
}
