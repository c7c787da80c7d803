const pasted = (...texts) => texts.map((text) => ({ text }));
const HISTORY =
  "Work on the Harwick bridge began in 1987, to a design by Ingrid Solheim. Floods delayed it twice. The bridge opened to traffic in 1991. It is 410 metres long.";

export const EXAMPLES = {
  "A draft with two faults": {
    mode: "text",
    text: "The Harwick bridge opened in 1987 and was designed by Ingrid Solheim. It is 410 metres long. It has won two national awards.",
    sources: pasted(HISTORY),
  },
  "A claim in other words": {
    mode: "claim",
    claim: "The Lindmoor library holds more than 30 medieval maps.",
    sources: pasted("After a gift in 2019, the library at Lindmoor holds thirty-three medieval maps."),
  },
  "Two sources disagree": {
    mode: "claim",
    claim: "The Tarn valley railway closed in 1964.",
    sources: pasted(
      "The Tarn valley railway closed in 1964, when the quarry was worked out.",
      "The Tarn valley railway never closed, and still runs every day.",
    ),
  },
};
