package series

import "math"

const (
	// schema gives native buckets that each grow by 9%. It is fixed, so that
	// saved counts stay valid.
	schema         = 3
	bucketsPerPow2 = 1 << schema
	// zeroThreshold, about a nanosecond, and highestBucket, at 2^64, bound the
	// buckets that one series can have.
	zeroThreshold = 1.0 / (1 << 30)
	highestBucket = 64 * bucketsPerPow2
	// maxExemplar is the apiserver's own limit for an audit id. With its label's
	// name it stays below the 128 runes that OpenMetrics allows.
	maxExemplar = 64
)

// Distribution is the value of a histogram, in both kinds of bucket.
type Distribution struct {
	Count uint64  `json:"count"`
	Sum   float64 `json:"sum"`
	// Classic has a count for each bound and one for the rest, not cumulative.
	Classic  []uint64      `json:"classic"`
	Zero     uint64        `json:"zero,omitempty"`
	Positive nativeBuckets `json:"positive,omitzero"`
	Negative nativeBuckets `json:"negative,omitzero"`
	// Exemplars has the latest for each classic bucket, or is nil.
	Exemplars []exemplar `json:"exemplars,omitempty"`

	bounds []float64
}

type exemplar struct {
	AuditID []byte  `json:"audit_id,omitempty"`
	Value   float64 `json:"value,omitempty"`
	// Time is in nanoseconds since the epoch.
	Time int64 `json:"time,omitempty"`
}

// nativeBuckets holds the counts from the bucket with index First upwards.
type nativeBuckets struct {
	First  int      `json:"first"`
	Counts []uint64 `json:"counts"`
}

func newDistribution(bounds []float64) *Distribution {
	return &Distribution{bounds: bounds, Classic: make([]uint64, len(bounds)+1)}
}

// Observe counts a finite value, and returns its classic bucket.
func (d *Distribution) Observe(value float64) (bucket int) {
	d.Count++
	d.Sum = finite(d.Sum + value)
	bucket = bucketOf(value, d.bounds)
	d.Classic[bucket]++
	switch {
	case value > zeroThreshold:
		d.Positive.add(nativeIndex(value), 1)
	case value < -zeroThreshold:
		d.Negative.add(nativeIndex(-value), 1)
	default:
		d.Zero++
	}
	return bucket
}

// ObserveRequest is Observe with an exemplar, unless auditID is empty.
func (d *Distribution) ObserveRequest(value float64, auditID []byte, unixNano int64) {
	d.setExemplar(d.Observe(value), auditID, value, unixNano)
}

func (d *Distribution) setExemplar(bucket int, auditID []byte, value float64, unixNano int64) {
	if len(auditID) == 0 {
		return
	}
	if d.Exemplars == nil {
		d.Exemplars = make([]exemplar, len(d.Classic))
	}
	e := &d.Exemplars[bucket]
	e.AuditID, e.Value, e.Time = append(e.AuditID[:0], auditID[:min(len(auditID), maxExemplar)]...), value, unixNano
}

// bucketOf returns the index of the first bound that value does not exceed.
func bucketOf(value float64, bounds []float64) int {
	for i, bound := range bounds {
		if value <= bound {
			return i
		}
	}
	return len(bounds)
}

// nativeBounds divide the fractions of math.Frexp, from 0.5 to 1, into buckets.
var nativeBounds = func() (bounds [bucketsPerPow2]float64) {
	for i := range bounds {
		bounds[i] = math.Exp2(float64(i)/bucketsPerPow2) / 2
	}
	return bounds
}()

// nativeIndex returns the i for which 2^((i-1)/8) < value <= 2^(i/8).
func nativeIndex(value float64) int {
	fraction, exponent := math.Frexp(value)
	return min((exponent-1)*bucketsPerPow2+bucketOf(fraction, nativeBounds[:]), highestBucket)
}

func (b *nativeBuckets) add(index int, count uint64) {
	if len(b.Counts) == 0 {
		b.First = index
	}
	if index < b.First {
		b.First, b.Counts = index, append(make([]uint64, b.First-index), b.Counts...)
	} else if index >= b.First+len(b.Counts) {
		b.Counts = append(b.Counts, make([]uint64, index+1-b.First-len(b.Counts))...)
	}
	b.Counts[index-b.First] += count
}
