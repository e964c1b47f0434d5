package web

import (
	"encoding/json"
	"fmt"
	"strings"
)

type object = map[string]any

// cardWith returns a 1.0 card that has only an endpoint and the given members.
func cardWith(host string, members object) []byte {
	members["supportedInterfaces"] = []object{{"url": "https://" + host + "/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}}
	return must(json.Marshal(members))
}

// awkwardCards strain the layout. They are keyed by host.
func awkwardCards() map[string][]byte {
	var skills []object
	for i := range 100 {
		skills = append(skills, object{"id": fmt.Sprint("convert-", i), "name": fmt.Sprint("Convert format ", i), "description": "Converts a file.", "tags": []string{fmt.Sprint("format ", i)}})
	}
	inOneLanguage := func(name, description, tag string) object {
		return object{"name": name, "description": description, "version": "1.0", "provider": object{"organization": name},
			"skills": []object{{"id": "main", "name": name, "description": description, "tags": []string{tag}, "examples": []string{description}}}}
	}
	long := strings.Repeat("Unbroken", 30)
	cards := map[string][]byte{}
	for host, members := range map[string]object{
		"many.example":   {"name": "Every Converter", "description": "Converts between a hundred formats.", "skills": skills},
		"bare.example":   {"name": "Bare"},
		"korean.example": inOneLanguage("날씨 도우미", "전국의 날씨와 미세먼지 예보를 알려 드립니다.", "날씨"),
		"thai.example":   inOneLanguage("ผู้ช่วยจองโรงแรม", strings.Repeat("ค้นหาและจองห้องพักทั่วประเทศไทย", 4), "โรงแรม"),
		"arabic.example": inOneLanguage("مساعد الشحن 24", "يتتبع الشحنات (DHL وغيرها) ويحسب الرسوم الجمركية.", "شحن"),

		strings.Repeat("long", 15) + ".example": inOneLanguage(long, long+" "+long, long[:100]),
	} {
		cards[host] = cardWith(host, members)
	}
	return cards
}

// cardSaying returns a card with text in every member that a publisher can fill, and inURL in every address.
func cardSaying(host, text, inURL string) []byte {
	address, list := "https://"+host+"/"+inURL, []string{text}
	requirements := []object{{"schemes": object{"o" + text: object{"list": list}, "q" + text: object{"list": []string{}}}}}
	return must(json.Marshal(object{
		"name": text, "description": text, "version": text, "documentationUrl": address, "iconUrl": address,
		"provider": object{"organization": text, "url": address},
		"supportedInterfaces": []object{
			{"url": address, "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": text},
			{"url": address, "protocolBinding": text, "protocolVersion": text},
		},
		"capabilities":      object{"extensions": []object{{"uri": text, "description": text, "required": true}}},
		"defaultInputModes": list, "defaultOutputModes": list,
		"securitySchemes": object{
			"q" + text: object{"apiKeySecurityScheme": object{"location": "query", "name": text, "description": text}},
			"h" + text: object{"httpAuthSecurityScheme": object{"scheme": "Bearer", "bearerFormat": text}},
			"i" + text: object{"openIdConnectSecurityScheme": object{"openIdConnectUrl": address}},
			"o" + text: object{"oauth2SecurityScheme": object{"description": text, "flows": object{
				"authorizationCode": object{"authorizationUrl": address, "tokenUrl": address, "refreshUrl": address, "scopes": object{text: text}},
			}}},
		},
		"securityRequirements": requirements,
		"skills": []object{{
			"id": text, "name": text, "description": text, "tags": list, "examples": list, "inputModes": list, "outputModes": list, "securityRequirements": requirements,
		}},
	}))
}

const (
	markup      = `word"'></title></textarea></pre></script>]]><!--<img src=x onerror=alert(1)><script>alert(1)</script>&lt;{{.}}`
	markupInURL = `"'><img/src=x/onerror=alert(1)>`
)
