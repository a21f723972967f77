package metric

import (
	"math"

	"github.com/jobmon/jobmon/schema"
)

// Float returns a whole number as a float.
func Float(n *uint64) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

// Known returns "" for the placeholder of a text that is unknown.
func Known(text string) string {
	if text == schema.Unknown {
		return ""
	}
	return text
}

// Round keeps the noise of floating-point sums out of the files.
func Round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(x*scale) / scale
}
