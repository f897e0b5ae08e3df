package camera

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// hideSecrets takes out of a message whatever may be secret in the URLs among a command's arguments.
// Cameras take passwords before the host, in the path and in the query, so only the host is kept.
func hideSecrets(message string, args []string) string {
	// Not compiled at start-up, which every run would pay for.
	words := regexp.MustCompile(`[\pL\pN]+`)
	addresses := regexp.MustCompile(`(://)(?:\S*@)?([^\s/?#]*)\S*`)
	values := regexp.MustCompile(`=[^&]*`)

	// A program that misreads a password with punctuation in it quotes pieces of it, as a host for example.
	var pieces []string
	for _, arg := range args {
		_, rest, isURL := strings.Cut(arg, "://")
		if !isURL {
			continue
		}
		secret := rest[:max(0, strings.LastIndex(rest, "@"))] + " " + strings.Join(values.FindAllString(rest, -1), " ")
		if plain, err := url.PathUnescape(secret); err == nil {
			secret += " " + plain
		}
		pieces = append(pieces, words.FindAllString(secret, -1)...)
	}
	return words.ReplaceAllStringFunc(addresses.ReplaceAllString(message, "$1$2"), func(word string) string {
		if slices.Contains(pieces, word) {
			return "*"
		}
		return word
	})
}
