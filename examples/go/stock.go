// Package stock counts the items in a warehouse.
package stock

import "errors"

// ErrShort means that fewer items are in stock than were asked for.
var ErrShort = errors.New("not enough in stock")

// Stock maps an item's name to its count.
type Stock map[string]int

// Add puts n items in stock.
func (s Stock) Add(item string, n int) {
	s[item] += n
}

// Take removes n items, or none if there are too few.
func (s Stock) Take(item string, n int) error {
	if s[item] < n {
		return ErrShort
	}
	s[item] -= n
	return nil
}
