package face

import (
	"image"

	"glimpse/model/codec"
)

// Recogniser is a fitted method. It never changes, so goroutines may share it.
type Recogniser interface {
	// Method returns the name under which the recogniser is packed and stored.
	Method() string
	// Encode writes everything that the method's decoder needs.
	Encode(w *codec.Writer)
	// Facts describes the recogniser to a user.
	Facts() []Fact
	// NewMatcher returns a workspace for one goroutine.
	NewMatcher() Matcher
}

// Fact is one line of a model's description.
type Fact struct{ Name, Value string }

// Matcher compares faces with the enrolled people, without allocating.
type Matcher interface {
	// Match writes one finite number for each person, in standard normal deviates: the best
	// evidence of a stranger's face passes 2.33 once in a hundred, and 3.09 once in a thousand.
	// It returns how far to trust this view against others of the same face, from 1 for a large,
	// sharp one down to 0 for one too poor to judge.
	Match(f *Face, evidence []float32) (quality float32)
}

// Enhancer is a Matcher that can also guess a large face from a small one.
type Enhancer interface {
	Enhance(f *Face) *image.Gray
}
