package rig

import (
	"flag"
	"math/rand/v2"
	"slices"
)

var seed = flag.Uint64("seed", 1, "choose the sample of cuts and other cases by this number")

// Sample returns about n of the cases, one from each stretch of them, or with -sweep all. -seed decides which.
func Sample[T any](cases []T, n int) []T {
	if *sweep || len(cases) == 0 {
		return cases
	}
	random := rand.New(rand.NewPCG(*seed, uint64(len(cases))))
	var picked []T
	for stretch := range slices.Chunk(cases, (len(cases)+n-1)/n) {
		picked = append(picked, stretch[random.IntN(len(stretch))])
	}
	return picked
}
