package evidence

import (
	"cmp"
	"iter"
	"slices"
)

// record is a test result in eight bytes, so that millions fit in memory. From the top: 40 bits of
// its name's hash, 21 bits of detail, a mark, and the outcome.
type record uint64

// testID stands for a test's name across reports.
type testID uint64

const (
	idShift     = 24
	detailShift = 3
	detailMask  = 1<<(idShift-detailShift) - 1
	marked      = 1 << 2
	outcomeMask = 3
)

// newRecord fills the detail with more of the hash, mixed with the scope.
func newRecord(hash, scope uint64, o outcome) record {
	return record(hash>>idShift<<idShift | uint64(o)).withDetail(hash ^ scope)
}

func (r record) withDetail(detail uint64) record {
	return r&^(detailMask<<detailShift) | record(detail&detailMask)<<detailShift
}

func (r record) id() testID       { return testID(r >> idShift) }
func (r record) key() uint64      { return uint64(r >> detailShift) }
func (r record) detail() uint64   { return r.key() & detailMask }
func (r record) outcome() outcome { return outcome(r & outcomeMask) }

// caseLog is a list of records that grows without copying and sorts in place, so it leaves no garbage
// to double its size. Records are spread over shards by their first byte, which keeps each sort small.
type caseLog struct {
	shards *[256]shard
}

type shard [][]record

const maxChunk = 1024

func (l *caseLog) add(r record) {
	if l.shards == nil {
		l.shards = new([256]shard)
	}
	s := &l.shards[r>>56]
	last := len(*s) - 1
	if last < 0 || len((*s)[last]) == cap((*s)[last]) {
		*s = append(*s, make([]record, 0, min(maxChunk, 2<<min(len(*s), 10))))
		last++
	}
	(*s)[last] = append((*s)[last], r)
}

// absorb takes over the records of another log.
func (l *caseLog) absorb(other caseLog) {
	switch {
	case other.shards == nil:
	case l.shards == nil:
		l.shards = other.shards
	default:
		for i, s := range other.shards {
			l.shards[i] = append(l.shards[i], s...)
		}
	}
}

// sort orders the records by key, and keeps those of one key in the order in which they came.
func (l *caseLog) sort() {
	if l.shards == nil {
		return
	}
	var flat []record
	for _, s := range l.shards {
		size, sorted := s.survey()
		if sorted {
			continue // One name a million times over needs no copy.
		}
		flat = slices.Grow(flat[:0], size)
		for _, chunk := range s {
			flat = append(flat, chunk...)
		}
		slices.SortStableFunc(flat, func(a, b record) int { return cmp.Compare(a.key(), b.key()) })
		rest := flat
		for _, chunk := range s {
			rest = rest[copy(chunk, rest):]
		}
	}
}

func (s shard) survey() (size int, sorted bool) {
	sorted = true
	var previous record
	for _, chunk := range s {
		size += len(chunk)
		for _, r := range chunk {
			sorted, previous = sorted && previous.key() <= r.key(), r
		}
	}
	return size, sorted
}

func (l *caseLog) all() iter.Seq[record] {
	return func(yield func(record) bool) {
		if l.shards == nil {
			return
		}
		for _, s := range l.shards {
			for _, chunk := range s {
				for _, r := range chunk {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}

// find yields the records of one test from a sorted log.
func (l *caseLog) find(id testID) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		if l.shards == nil {
			return
		}
		byID := func(r record, id testID) int { return cmp.Compare(r.id(), id) }
		s := l.shards[id>>(56-idShift)]
		first, _ := slices.BinarySearchFunc(s, id, func(chunk []record, id testID) int { return byID(chunk[len(chunk)-1], id) })
		for _, chunk := range s[first:] {
			for i, _ := slices.BinarySearchFunc(chunk, id, byID); i < len(chunk); i++ {
				if chunk[i].id() != id || !yield(&chunk[i]) {
					return
				}
			}
		}
	}
}

func (l *caseLog) has(id testID) bool {
	for range l.find(id) {
		return true
	}
	return false
}

// countTests sorts the log, and counts its different tests.
func (l *caseLog) countTests() (count int) {
	l.sort()
	previous := ^testID(0)
	for rec := range l.all() {
		if rec.id() != previous {
			count, previous = count+1, rec.id()
		}
	}
	return count
}
