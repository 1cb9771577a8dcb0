package digest

import (
	"bufio"
	"bytes"
	"container/heap"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"

	"histmig/internal/days"
)

// leaf is a day and a row's hash. Leaves sort by day first.
type leaf [4 + sha256.Size]byte

const (
	leafSize = len(leaf{})
	// leavesInMemory take 4.7 MB. The buffers for reading a spill back take as much again.
	leavesInMemory = 1 << 17
)

// Tree sums up the rows of any days, in any order. What does not fit in a few megabytes is sorted in a temporary
// file, at 36 bytes a row. The zero Tree is ready, for one goroutine at a time, and must be closed.
type Tree struct {
	leaves []leaf
	spill  *os.File
	runs   int
}

// Add adds a row.
func (t *Tree) Add(day days.Date, row Hash) error {
	var l leaf
	binary.BigEndian.PutUint32(l[:], uint32(day))
	copy(l[4:], row[:])
	t.leaves = append(t.leaves, l)
	if len(t.leaves) < leavesInMemory {
		return nil
	}
	if err := t.writeRun(); err != nil {
		return fmt.Errorf("cannot sort the rows' hashes in a temporary file: %w\n"+
			"Free some space there, or set TMPDIR", err)
	}
	return nil
}

func (t *Tree) sort() {
	slices.SortFunc(t.leaves, func(a, b leaf) int { return bytes.Compare(a[:], b[:]) })
}

func (t *Tree) writeRun() (err error) {
	if t.spill == nil {
		t.spill, err = os.CreateTemp("", "histmig-digest")
		if err != nil {
			return err
		}
	}
	t.sort()
	w := bufio.NewWriter(t.spill)
	for i := range t.leaves {
		_, _ = w.Write(t.leaves[i][:]) // Flush reports the first error
	}
	t.leaves = t.leaves[:0]
	t.runs++
	return w.Flush()
}

// Close removes the temporary file.
func (t *Tree) Close() error {
	if t.spill == nil {
		return nil
	}
	return errors.Join(t.spill.Close(), os.Remove(t.spill.Name()))
}

// Sums returns the sum of each day that has a row.
func (t *Tree) Sums() (map[days.Date]Sum, error) {
	t.sort()
	var queue runs
	const runSize = int64(leavesInMemory * leafSize)
	for i := range int64(t.runs) {
		section := io.NewSectionReader(t.spill, i*runSize, runSize)
		queue = append(queue, &run{file: bufio.NewReaderSize(section, int(runSize)/t.runs), left: leavesInMemory})
	}
	if len(t.leaves) > 0 {
		queue = append(queue, &run{memory: t.leaves, left: len(t.leaves)})
	}
	for _, r := range queue {
		if err := r.next(); err != nil {
			return nil, err
		}
	}
	heap.Init(&queue)
	f := folder{sums: map[days.Date]Sum{}, group: sha256.New(), day: sha256.New()}
	for len(queue) > 0 {
		f.add(queue[0].head)
		if queue[0].left == 0 {
			heap.Pop(&queue)
			continue
		}
		if err := queue[0].next(); err != nil {
			return nil, err
		}
		heap.Fix(&queue, 0)
	}
	f.endDay()
	return f.sums, nil
}

// run is sorted leaves, in the file or in memory.
type run struct {
	head   leaf
	file   io.Reader
	memory []leaf
	left   int
}

func (r *run) next() error {
	r.left--
	if r.file == nil {
		r.head = r.memory[0]
		r.memory = r.memory[1:]
		return nil
	}
	if _, err := io.ReadFull(r.file, r.head[:]); err != nil {
		return fmt.Errorf("cannot read the rows' hashes back from a temporary file: %w", err)
	}
	return nil
}

// runs is a heap.
type runs []*run

func (q runs) Len() int           { return len(q) }
func (q runs) Less(i, j int) bool { return bytes.Compare(q[i].head[:], q[j].head[:]) < 0 }
func (q runs) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *runs) Push(r any)        { *q = append(*q, r.(*run)) }

func (q *runs) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// folder turns sorted leaves into sums.
type folder struct {
	sums       map[days.Date]Sum
	group, day hash.Hash
	last       leaf
	rows       int64 // of the open day
	text       []byte
}

func (f *folder) add(l leaf) {
	switch {
	case f.rows == 0 || !bytes.Equal(l[:4], f.last[:4]):
		f.endDay()
		restart(f.day, dayLabel)
		restart(f.group, groupLabel)
	case l[4] != f.last[4]:
		f.endGroup()
	}
	f.last = l
	f.rows++
	f.write(f.group, f.last[4:])
}

func (f *folder) endGroup() {
	f.write(f.day, f.group.Sum(nil))
	restart(f.group, groupLabel)
}

func (f *folder) endDay() {
	if f.rows > 0 {
		f.endGroup()
		f.sums[days.Date(binary.BigEndian.Uint32(f.last[:]))] = Sum{Rows: f.rows, Digest: Hash(f.day.Sum(nil))}
		f.rows = 0
	}
}

func (f *folder) write(to hash.Hash, child []byte) {
	f.text = hex.AppendEncode(f.text[:0], child)
	to.Write(f.text)
}

func restart(h hash.Hash, label string) {
	h.Reset()
	h.Write([]byte(label))
}
