function hotLoop(count)
{
    let sum = 0;
    for (let i = 0; i < count; i++)
        sum = (sum * 31 + i) | 0;
    return sum;
}

for (let i = 0; i < 5000; i++)
    hotLoop(10000);
console.log(process.pid);
