package broker

import (
	"regexp"
	"testing"
)

func TestBoxNamesMakeSafeAndDistinctTopics(t *testing.T) {
	safe, seen := regexp.MustCompile(`^fleet/[a-zA-Z0-9_-]+/event$`), map[string]bool{}
	for _, name := range []string{"front-door", "a_b", "a b", "a/b", "a+b", "#", "東門", "西門", "a\nb"} {
		topic := New(Config{Topic: "fleet", Device: name}).Topic(Events)
		if !safe.MatchString(topic) || seen[topic] {
			t.Errorf("%q gives %q", name, topic)
		}
		seen[topic] = true
	}
	if !seen["fleet/front-door/event"] {
		t.Error("a plain name was changed")
	}
}
