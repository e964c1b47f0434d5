package search

import (
	"bytes"
	"encoding/binary"
)

// packedSummary is a summary without the text that all summaries share, which is half of it.
// It holds the unpacked size and a section with the agent's domain, then runs: a section of
// literal bytes and a code for what follows. Unpacking only copies.
// Any bytes survive packing; the phrases only save room.
type packedSummary = record

// Lower codes are places in phrases.
const (
	codeEnd    = 255
	codeDomain = 254
)

// phrases start with a quote or a slash. Where one begins with another, the longer comes first.
var phrases = []string{
	`","status":"listed","domain":"`, `","cardUrl":"https://`,
	`/.well-known/agent-card.json","sha256":"`, `/.well-known/agent.json","sha256":"`, `","sha256":"`,
	`","name":"`, `","description":"`, `","version":"`,
	`","provider":{"organization":"`, `","provider":{}`, `","url":"https://`, `"documentationUrl":"https://`, `"tags":["`,
	`"],"skills":[{"id":"`, `"},{"id":"`, `"}],"interfaces":[{"url":"https://`,
	`","binding":"JSONRPC","protocolVersion":"`, `","binding":"HTTP+JSON","protocolVersion":"`, `","binding":"GRPC","protocolVersion":"`,
	`","tenant":""},{"url":"https://`,
	`","tenant":""}],"capabilities":{"streaming":false,"pushNotifications":`,
	`","tenant":""}],"capabilities":{"streaming":true,"pushNotifications":`,
	`"extendedAgentCard":false},"auth":{"types":["`, `"extendedAgentCard":`, `"extensions":[{"uri":"https://`, `"auth":{"types":["`,
	`"]},"signature":{"status":"unsigned","keySource":"","form":"","unsignedPaths":[]},"domainVerified":`,
	`"]},"signature":{"status":"verified","keySource":"host","form":"`, `"]},"signature":{"status":"`,
	`","keySource":"`, `","unsignedPaths":[]},"domainVerified":`,
	`"health":"unknown","updatedAt":"`, `"health":"reachable","updatedAt":"`, `"health":"protected","updatedAt":"`, `"updatedAt":"`,
}

const tellingByte = 3

// codesByByte narrows the phrases down by their first byte that is not punctuation, as a rule.
var codesByByte = func() (codes [256][]byte) {
	for code, phrase := range phrases {
		codes[phrase[tellingByte]] = append(codes[phrase[tellingByte]], byte(code))
	}
	return codes
}()

func packSummary(summary []byte, domain string) packedSummary {
	packed := binary.AppendUvarint(make([]byte, 0, len(summary)*2/3), uint64(len(summary)))
	packed = appendSection(packed, domain)
	start := 0
	for i := 0; i < len(summary); i++ {
		if c := summary[i]; c != '"' && c != '/' && i != start {
			continue
		}
		if code, size := phraseAt(summary[i:], domain); size > 0 {
			packed = append(appendSection(packed, summary[start:i]), code)
			start = i + size
			i = start - 1
		}
	}
	return append(appendSection(packed, summary[start:]), codeEnd)
}

func phraseAt(text []byte, domain string) (code byte, size int) {
	if len(text) <= tellingByte {
		return 0, 0
	}
	for _, code := range codesByByte[text[tellingByte]] {
		if bytes.HasPrefix(text, []byte(phrases[code])) {
			return code, len(phrases[code])
		}
	}
	if bytes.HasPrefix(text, []byte(domain)) {
		return codeDomain, len(domain)
	}
	return 0, 0
}

func unpackedSize(packed packedSummary) int { return int(packed.number()) }

func appendUnpacked(dst []byte, packed packedSummary) []byte {
	packed.number()
	domain := packed.section()
	for {
		dst = append(dst, packed.section()...)
		switch code := packed[0]; code {
		case codeEnd:
			return dst
		case codeDomain:
			dst = append(dst, domain...)
		default:
			dst = append(dst, phrases[code]...)
		}
		packed = packed[1:]
	}
}
