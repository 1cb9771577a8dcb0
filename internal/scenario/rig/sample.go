package rig

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
)

// Seed chooses the samples. It is a variable rather than a flag, since `go test ./...` gives a flag to packages that do
// not know it.
func Seed() string { return cmp.Or(os.Getenv("HISTMIG_TEST_SEED"), "1") }

// Random returns numbers that follow from the seed and the name.
func Random(name string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, Seed(), " ", name))))
}

// Sample returns about n of the cases, one from each stretch of them, or with -sweep all. The seed decides which.
func Sample[T any](cases []T, n int) []T {
	if *sweep || len(cases) == 0 {
		return cases
	}
	random := Random(strconv.Itoa(len(cases)))
	var picked []T
	for stretch := range slices.Chunk(cases, (len(cases)+n-1)/n) {
		picked = append(picked, stretch[random.IntN(len(stretch))])
	}
	return picked
}

// Sweeps reports whether the tests run with -sweep.
func Sweeps() bool { return *sweep }
