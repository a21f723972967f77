// Package version holds the version that the commands print and write into their files.
package version

// Number is the release that this source is, or is working towards.
const Number = "0.1.0"
