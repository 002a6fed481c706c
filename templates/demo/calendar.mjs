// A sensor that prints made-up appointments.
const DAY = 86_400_000;
const appointments = [
  { id: "dentist", title: "Dentist", text: "A check-up. Bring the insurance card." },
  { id: "boiler", title: "Boiler service is due", text: "It was last serviced a year ago." },
  { id: "train", title: "Train to the coast", text: "Coach 4, seat 21." },
];

for (const [index, appointment] of appointments.entries()) {
  console.log(JSON.stringify({ ...appointment, time: new Date(Date.now() + (index + 1) * DAY).toISOString() }));
}
