package lexicon

import "slices"

// Stem returns the words of a name that say what it is about: "billing" and "address"
// for "BillingAddressID". It leaves out the words that [Header] calls Key and Serial.
func Stem(name string) []string {
	all := split(Words(name))
	return slices.DeleteFunc(all, func(w string) bool { return keyWords()[w] || serialWords()[w] || linkWords()[w] })
}
