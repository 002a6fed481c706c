/** Words that carry no subject. They are indexed, for phrases, but a query that has other words drops them. */
export const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before being both but by can could d did didn do does doesn
  doing don during each for from had has have having he her here hers herself him himself his how i if in into is isn it
  its itself just ll m many me might more most much my myself of on or other our ours re s shall she should so some such
  t than that the their theirs them themselves then there these they this those to too us ve very was wasn we were what
  when where whether which while who whom whose why will with would you your yours yourself`.split(/\s+/),
);

// A base, then the forms that no stemmer reaches. Forms that are as often another word, such as `left`, are not here.
const IRREGULAR = `become became, begin began begun, break broke broken, bring brought, build built, buy bought,
  catch caught, child children, choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk,
  drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
  foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes,
  grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
  learn learnt, lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, ride rode ridden,
  run ran, say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat,
  sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam swum, take took taken,
  teach taught, tell told, think thought, throw threw thrown, tooth teeth, understand understood, wake woke woken,
  wear wore worn, wife wives, win won, woman women, write wrote written`;

export const BASE_FORMS = new Map(
  IRREGULAR.split(/,\s+/).flatMap((family) => {
    const [base = "", ...forms] = family.split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
