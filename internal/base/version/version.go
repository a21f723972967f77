// Package version owns the version that the commands print and the files carry.
package version

// Number is the release that this source is, or is working towards.
const Number = "0.1.0"
