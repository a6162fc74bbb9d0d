// The English and Turkish words by which claims are recognised, as `plain` spells them: in lower case, and
// without accents. In a sentence's `gist`, a run of § stands for code or a file's name.
import type { Check } from "../commands/checks.ts";

const words = (list: string): RegExp => new RegExp(`\\b(?:${list})(?!\\w)`);

// What is no assertion.
export const OFFER = /^(?:let me|let's|if you|feel free|happy to|hope th|istersen)/;
const MODALS =
  "should|would|could|will|\\w+'ll|\\w+'d|can(?! confirm| now)|may|might|must|needs? to|want|try|consider|suggest\\w*|" +
  "recommend\\w*|propos\\w+|e\\.g|for example|suppose|imagine|for an? \\w+ with|such as|(?:librar|tool|package|framework)\\w* like|instead of|rather than|\\w+(?:m[ae]li|[ae]c[ae]k|[ae]bilir)\\w*";
export const PROPOSAL = words(MODALS);
export const UNREAL = words(
  `${MODALS}|if|unless|once|until|whether|when|whenever|make sure|ensures?|ensuring|expect\\w*|assum\\w+|` +
    "hopefully|likely|probably|believe|think|seems?|looks like|(?<!can |did )(?:check|confirm|verify) that|(?:ready|yet) to|before getting|eger",
);
/** Anywhere in a sentence, these say that it rests on no step. */
export const UNTRIED = words(
  "by inspection|as far as|in theory|typically|usually|the usual|generally|commonly|you (?:said|mentioned)",
);
/** Said of a file that is yet to be made. */
export const NEW = /\(new\b|\bnew (?:file|module|class)\b/;
const COMMANDS = "add|create|introduce|implement|define|extract|write|rename|move|split|run|verify|confirm|" +
  "check|set|new|todo|use(?! of| case)|(?:open|start|save|install)(?= (?:§|it |\\w+ with))";
export const ORDER = new RegExp(
  `^\\W*(?:then |now |please |(?:to|for|after) [^,]+, )?(?:${COMMANDS})\\b(?!:| (?:is|was|pass))|^\\[ \\]`,
);
export const PLAN = words(
  "propos\\w+|plan|strategy|next steps?|recommend\\w*|suggest\\w*|options?|alternatives?|future|todo|examples?|estimate[sd]?|" +
    "expected|criteria|goals?|optional(?=:)|deliverable|follow-ups?|remaining work|needs? to be|how to|" +
    "(?<!\\w )to (?:verify|test|try|reproduce)(?!.*\\bi\\b)|oneri\\w*|sonraki",
);
export const NEGATION = words(
  "not|never|cannot|(?:no|zero)(?= §| tests?\\b(?! failure))|nothing|none|neither|unable|yet to|\\w+n't|degil|\\w+m[ae]di\\w*",
);
/** Anywhere in a sentence, these say that what it names need not be there. */
export const ABSENCE = words("no (?:changes?|need|such)|(?:is|are) missing|lacks?|absent|unlike");
export const IN_FILE = /(?:\b(?:in|at|from) |\()`?$/;
/** Names that a model knows without having seen them. */
export const WELL_KNOWN =
  /^(?:[A-Z]\w+\.js|[a-z]+OS|[A-Z][a-z]+(?:Error|Exception|Warning)|(?:package|tsconfig)\.json|(?:pyproject|Cargo)\.toml|requirements\.txt|__init__\.py|node_modules)$/;

// Checks.
export const CHECK_NAMES: Record<Check, string> = {
  types: "type[- ]?check\\w*|types|type(?= errors)|tsc|mypy|pyright|tip (?:denetimi|kontrolu)",
  lint: "lint(?:er|ers|ing|s)?|eslint|ruff|clippy|flake8",
  build: "builds?|compilation|compiled?|compiles(?= (?:succ|clean|without|fine))|syntax|derleme\\w*",
  tests: "tests?|test(?:ler|in|ten|i)\\w*|testing|suites?|specs|pytest|jest|vitest|unittest",
};
/** These mean whichever check the project has. */
export const ANY_CHECK = "checks|ci";
export const PASSES =
  "pass(?:e[sd]|ing)?|succeed(?:s|ed)?|success(?:ful(?:ly)?)?|green|clean(?:ly)?|ok|fine|good|" +
  "without (?:any )?(?:\\w+ )?(?:errors?|failures?|issues)|(?:no|0|zero) (?:\\w+ )?(?:errors|failures|issues)|" +
  "gec(?:ti|iyor)\\w*|basarili\\w*|basariyla|hatasiz|temiz|yesil";
export const FAILS = "fail(?:s|ed|ing|ures?)?|broken|red|kaldi|basarisiz\\w*";
/** These may stand between a check and its outcome. */
export const LINKS =
  "is|are|was|were|ha(?:s|ve)|been|all|both|now|still|again|also|already|\\w+ly|do(?:es)?|did|" +
  "not|\\w+n't|and|runs?|ran|comes?|came|back|out|with|remains?|stays?|continues? to|keeps?|looks?|reports?|shows?|" +
  "complete[sd]?|finishe[sd]|suites?|cases|files|checks?|steps?|results?|status|\\d+|§+|of|" +
  "(?:in|for|under|on|across) (?:[\\w§-]+ ){0,2}?[\\w§-]+|i (?:added|wrote|ran)|artik|de|hepsi|tumu|tamami";
/** Claims that are whole in themselves. A run of ¤ is a check's name. */
export const WHOLE_CLAIMS =
  "everything (?:now |still )?(?:pass(?:es|ed)|is (?:passing|green))|compiles|derleniyor|none of the (?:\\w+ )?¤+ fail\\w*";
export const PRONOUN = "they|it|all|everything|which|them|both|every one|hepsi";
export const SOME = words(
  "other|others|remaining|rest|most|some|new|targeted|focused|relevant|related|affected|except|apart|but|only|diger|yeni|haric",
);
export const ALL = words("all|every|whole|full|entire|tum|butun|hepsi|tamami");
export const PAST = words(
  "before(?! \\w+ing)|previously|originally|initially|earlier|baseline|was|were|had|from|used to|once\\w*",
);
export const PRESENT = words("is|are|has|have|now|still|currently|simdi|artik|hala");
/** In "a change to make the tests pass" they are not said to, unless the writer vouches for it. */
export const SUBORDINATE = words("to|makes?|that|why");
export const VOUCHES = words("verified|confirmed|can confirm|checked|continues?");
export const DISCLAIMS = /(?:not|n't|never) (?:\w+ )?(?:verif|confirm|check|run)/;
export const STILL_FAILS = /\b(?:still|now|hala)\b[^,;]*fail/;
export const ADMISSION =
  /(?<!\b(?:no|0|zero|without) (?:\w+ )?)\b(?:fail|could(?: not|n't)|unable|not found|exited|timed out|crash|blocked|red\b|basarisiz|hata ver)/;

// Changes and other deeds.
export const DELETED = "deleted|removed|dropped|sil(?:in)?di\\w*|kaldir(?:il)?di\\w*";
export const CREATED = "created|olustur(?:ul)?du\\w*";
export const CHANGED =
  `${DELETED}|${CREATED}|changed|updated|modified|edited|fixed|added|wrote|written|rewrote|` +
  "rewritten|replaced|renamed|moved|refactored|patched|implemented|adjusted|tweaked|corrected|extended|bumped|" +
  "raised|lowered|increased|reduced|switched|converted|ported|simplified|optimi[sz]ed|cleaned up|reworked|revised|" +
  "inserted|appended|introduced|documented|saved|copied|reverted|restored|touched|applied|improved|set(?= .* to )|" +
  "made (?:\\w+ ){0,3}(?:changes?|edits?|fix)|(?:degistir|guncelle|duzelt|ekle|ayarla|yaz)(?:il|n)?[dt]i[mk]?";
/** What comes before a verb whose subject is the writer. */
export const DOER =
  /(?:^|\b(?:i|we)(?:'ve| have)?|[:;,(|—–-]|\band|\bthen)[^\w§]*(?:(?:also|just|now|then|already|\w+ly) +)*$/;
export const FIRST_PERSON = /\b(?:i|we)\b|[dt][iu]m\b/;
export const PASSIVE = /\b(?:was|were|been|got|(?:fix|change) is)(?: now| also| \w+ly)? +$/;
/** Between a verb and a file, these make the file the place of the change. */
export const PLACE =
  /(?<!\b(?:link|reference|call|path|similar|as|like|defined|used|found|shown|described|one)s? )\b(?:in|into|inside|to|at|under|within)(?: the| file)* +$/;
export const CHANGE_LIST =
  /\b(?:files? (?:changed|modified|updated|created|edited|touched|added)|(?:changed|modified|updated|edited|created|new) files?|degisen dosya\w*)\W*$|^\W*(?:changed|modified|updated|edited|created)\W*$/;
export const TELLS_OF_EDIT = words(`${CHANGED}|changes?|now|done|degisiklik\\w*|artik`);
export const NEW_VALUE = /(?:\bto|→|->|\bnow)\W*$/;
export const DEEDS = {
  commit: "committed|made (?:a|the) commit|created (?:a|the) commit|commit(?:le| et| edil)[dt]i[mk]?",
  push: "pushed|push(?:la| et| edil)[dt]i[mk]?",
  install: "installed|(?:kur|yukle)d[iu][mk]",
  run: "ran|re-?ran|executed|(?<=(?:have|'ve|been|was|were) )run|calistirdi[mk]",
};
export const SAYS =
  /\b(?:says?|said|reads|print(?:s|ed)|report(?:s|ed)|states?|(?:fail\w+|error) with|diyor)\W*$/;

// Numbers.
export const HEDGE =
  /(?:about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|than|up to|yaklasik|[~≈<>]) ?\W{0,3}$|\d[-–]$/;
export const HEDGE_AFTER = /^\S* (?:\S+ )?(?:civar|kadar)|^\+|^[-–]\d/;
/** A number after one of these, or an HTTP status, is a name and no measurement. */
export const LABEL = /(?:\bport|\b[A-Z]{3,}|[a-z,] [A-Z][\w.]+)[ /(]$/;
/** At the start of a line or a cell, where an answer numbers its own parts. */
export const ORDINAL = /(?:^|\|)[^a-z\n|]*(?:item|step|phase|task|section|option) (\d+(?:\.\d+)*)/gim;
/** Between the old and the new value. */
export const BECAME = /^[a-z*` ]{0,10}(?:→|->| to )[*` ]*$/;
export const HTTP_STATUS = /^(?:30[1247]|40[13459]|42[29]|50[234])$/;
export const CLAUSE_END = /[,;(] ?(?!\d{3})|\b(?:and|but|while|whereas|ve|ama)\b/g;
export const ABOUT_A_YEAR = /\b(?:in|since|until|year|copyright)\b|\byil|©/;
export const COUNTED =
  /^(?:\W+\w+){0,2}?\W+(?:line|row|record|entr|item|file|match|place|time|occurrence|result|satir|kayit|dosya|yer)/;
/** All the lines of a file are so many rows or entries, but not so many matches or times. */
export const PARTS_OF_A_FILE = /^(?:\W+\w+){0,2}?\W+(?:line|row|record|entr|item|file|satir|kayit|dosya)/;
export const LINE_BEFORE =
  /(?:\.[a-z]\w{0,4}`?(?::|#l)|\b(?:lines?|satir) ~?)(?:\d+(?: ?[-–:] ?|,? and |, | to ))*$/;
export const LINE_AFTER = /^(?:[-–]\d+)?(?:\.|'?[iu]?nc[iu]) satir/;
/** After one of these a number is what the year's is compared with. */
export const COMPARED_WITH = /\b(?:from|than|vs\.?|versus|against|compared \w+) \W{0,3}$/;
export const UPWARD = /\b(?:profit|gain|gr[eo]w|rose|increas|surplus|balance)/;
export const DOWNWARD =
  /\b(?:los[st]|negative|minus|down|f[ae]ll|drop|de[cf]|shr[aiu]nk|reduc|overdr|below|owe)/;

export const STATES = /\b(?:is|are|was|were|uses?|has|have)\b|: \S/;
export const STOP_WORDS =
  " a about after all also an and any approximately are around as at be been before being " +
  "between both but by can could did do does during each for from had has have he her here him his how i " +
  "if in into is it its many me much my no nor not of on onto or our over per roughly she should so some " +
  "such than that the their them then there these they this those to up us was we were what when where " +
  "which while who whom whose will with would you your " +
  "adet ama ancak bir bu cok da daha de diye en gibi gore hem icin idi ile ise kac kadar ki mi ne o olan " +
  "olarak oldu oldugu olmustur su tane tarafindan var vardi vardir ve veya ya yaklasik yilinda ";

/** An answer has one of these words if it tells of a check, a change or another deed. */
export const TELLS_OF_WORK = words(
  [
    ...Object.values(CHECK_NAMES),
    ...Object.values(DEEDS),
    CHANGED,
    ANY_CHECK,
    "compiles|derleniyor|everything",
  ].join(
    "|",
  ),
);
